from tests.support.api import at, window

HEADER = "id,time_zone,plan,interval,started_at,period_start,period_end"


async def test_an_import_renews_by_the_tenants_own_calendar(run_import, api):
    await run_import(
        HEADER,
        "tokyo,Asia/Tokyo,pro,,2026-05-01,,",
        "tokyo_end,Asia/Tokyo,pro,,,,2027-02-01",
        "york,America/New_York,pro,,2026-05-01,,",
    )
    await api.set_clock("2027-03-20")

    for tenant, start, end in [
        ("tokyo", "+09:00", "+09:00"),
        ("tokyo_end", "+09:00", "+09:00"),
        ("york", "-05:00", "-04:00"),
    ]:
        march = at(f"2027-03-01T00:00{start}"), at(f"2027-04-01T00:00{end}")
        assert window(await api.quota(tenant, "tokens")) == march, tenant


async def test_a_short_month_does_not_move_the_renewal_day(run_import, api):
    await api.set_clock("2027-02-10")
    cases = {
        "a,,pro,,2026-11-30,,2027-02-28": "2027-03-30",
        "b,,pro,,2026-10-31 09:30,2027-01-31,2027-02-28": "2027-03-31",
        "c,,pro,,,2027-01-29,2027-02-28": "2027-03-29",
        "d,,pro,,2026-11-10,,2027-02-28": "2027-03-28",
        "e,Asia/Tokyo,pro,,2026-11-30,,2027-02-28": "2027-03-30T00:00+09:00",
        "f,,pro,year,2024-02-29,,2027-02-28": "2028-02-29",
    }
    await run_import(HEADER, *cases)
    await api.set_clock("2027-03-01")
    await run_import(HEADER, started := "g,,pro,,2026-11-30,2027-02-28,")

    for line, end in (cases | {started: "2027-03-30"}).items():
        assert window(await api.quota(line[0], "tokens"))[1] == at(end), line
