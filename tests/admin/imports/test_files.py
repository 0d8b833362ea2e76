import pytest

from quotum.admin.imports import sheet
from quotum.admin.imports.summary import Fate
from quotum.base.errors import Invalid

CLEAN = (
    "tenant_id,name,plan,status,valid_until,usage_api_calls\n"
    "acme,Ação SA,pro,active,2027-12-31,1200\n"
)
BRAZILIAN = (
    "sep=;\r\nClientes, 2027;;\r\n;;\r\n ID ;Name;PLAN;Status;Valid Until;Usage API Calls;;\r\n"
    "\r\n acme ;Ação\xa0SA\xa0;Pro;ACTIVE;31/12/2027;1.200;;\r\n;;;;;;;\r\n"
)
AMERICAN = CLEAN.replace("2027-12-31,1200", '12/31/27, "1,200"')

# The lines of a file, and what its refusal says.
BAD_FILES = [
    ([""], "It is empty"),
    (["name,plan", "Acme,pro"], "tenant_id"),
    (["id,emial"], "row 1, column B: there is no column 'emial'. Did you mean 'email'?"),
    (["id,seats"], "Did you mean 'usage_seats'?"),
    (["id,plan", "a,pro", "sub_1Ab,pro"], "Rename the column 'id' to stripe_subscription_id"),
    (["ID", "cus_1Ab"], "to tenant_id if your tenants have such ids"),
    (["tenant_id,Customer Email", "a,a@example.com"], "Did you mean 'email'?"),
    (["tenant_id,emails", "a,a@example.com"], "Did you mean 'email'?"),
    (["tenant_id,emails", "a,12"], "Did you mean 'usage_emails'?"),
    (["tenant_id,seats", "a,many"], "Remove it, or rename it"),
    (["tenant_id,customer_id", "a,17"], "Remove it, or rename it"),
    (["tenant_id,Customer ID", "a,cus_1Ab"], "'stripe_customer_id' or 'asaas_customer_id'?"),
    (["id,usage_rockets"], "names no dimension"),
    (["id,tenant_id"], "column A is tenant_id already"),
    (["id,name", "a,Acme, Ltd"], "row 2, column C: 'Ltd' stands under no header"),
    (["id,name", ",Acme"], "row 2, column A (tenant_id): it is empty"),
    (["id,name", 'a,"Acme', "b,Globex"], "close the quote"),
    (["id,name", "a," + "x" * 1001], "The limit is 1,000"),
    (["id,name", "a," + "x" * 200_000], "row 2: it has more than 100,000 characters"),
    (["id,email", "a,nobody"], "column B (email)"),
    (["id,time_zone", "a,Mars/Base"], "column B (time_zone)"),
    (["sep=;", "Title", "id;plan", "", "a;proo"], "row 4, column B (plan): the catalog has no"),
    (["id,plan", "a,\x1b[2J"], r"'\x1b[2J'"),
    (["id;register_number", "a;9,0E+15"], "(register_number): '9,0E+15' is in scientific"),
    (["id,plan,valid_until", "a,pro,31/01/2027", "b,pro,01/02/2027"], "--date-order"),
    (["id,plan,valid_until", "a,pro,13/02/2027", "b,pro,02/13/2027"], "'13/02/2027', above it"),
    (["id,plan,cancel_at", "a,pro,2/13/27 9:00", "b,pro,13/02/2027"], "row 3, column C"),
    (["id,plan,stripe_subscription_id", "a,pro,NULL"], "not an id"),
    (["id,usage_seats", "a,1", "Total,1"], "row 3: 'Total' looks like a total"),
    (["id,name", "a,Acme", "Exported on Monday"], "a total or a footnote"),
    (["id,name", "a,Acme", "```"], "a total or a footnote"),
    ([b"id,plan,valid_until\na,pro"], "stops in the middle"),
    ([CLEAN.encode("cp1252")], "--encoding"),
    ([CLEAN.encode("utf-16-le")], "--encoding"),
    (["id,name", "a,Acme", "a,Globex"], "row 3, column B (name): row 2 gives"),
    (["id,usage_seats", "a,1", "a,2"], "row 3, column B (usage_seats): row 2 gives"),
    (["id,plan", "a,pro", "a,enterprise"], "row 3, column B (plan): row 2 says otherwise"),
    (["id,stripe_customer_id", "a,cus_1", "b,cus_1"], "also given to the tenant 'a'"),
    (["id,plan,asaas_subscription_id", "a,pro,s", "b,pro,s"], "also given to the tenant 'a'"),
    (["id,status", "a,active"], "column plan (not in the file)"),
    (["id,plan,status", "a,pro,past_due"], "past_due_since"),
    (["id,plan,status", "a,pro,trialing"], "trial_ends_at"),
    (["id,plan,trial_end", "a,pro,2027-01-20"], "must give its status"),
    (["id,plan,status,cancel_at", "a,pro,canceled,2027-02-20"], "Write active"),
    (["id,plan,started_at", "a,pro,2027-02-20"], "future"),
    (["id,plan,period_start,period_end", "a,pro,2027-01-02,2027-01-01"], "end after it starts"),
    (["id,plan,interval", "a,enterprise,yearly"], "no price by the year"),
    (["id,plan,valid_until,stripe_subscription_id", "a,pro,2027-05-05,s"], "no fixed term"),
]


async def refusal(run_import, *lines, **options):
    with pytest.raises(Invalid) as refused:
        await run_import(*lines, **options)
    return refused.value.message


async def test_a_file_as_a_spreadsheet_saves_it_says_what_the_clean_one_does(run_import):
    await run_import(CLEAN.encode())

    for text, encoding, named in [
        (BRAZILIAN, "utf-8-sig", "utf-8"),
        (BRAZILIAN, "cp1252", "cp1252"),
        (AMERICAN, "utf-8", "utf-8"),
        (CLEAN.replace(",", "\t").replace("\n", "\r"), "utf-16", "utf-16"),
    ]:
        summary = await run_import(text.encode(encoding), encoding=named)

        assert [fate for _, fate in summary.counts.elements()] == [Fate.LEFT_ALONE] * 3
        assert summary.notes == []


async def test_a_bad_file_is_refused_with_the_place_and_the_cause(run_import, owner):
    for lines, saying in BAD_FILES:
        assert saying in await refusal(run_import, *lines), lines

    assert await owner.fetchval("SELECT count(*) FROM quotum.tenants") == 0


async def test_a_fault_that_only_the_database_shows_stops_the_rows_before_it(run_import, owner):
    await run_import("id,stripe_customer_id,plan,stripe_subscription_id", "old,cus_1,pro,sub_1")

    message = await refusal(
        run_import,
        "id,stripe_customer_id,plan,stripe_subscription_id",
        *(f"a{n},,pro," for n in range(600)),
        "x,cus_1,,",
        "y,,pro,sub_1",
        "z,,sandbox,",
        production=True,
    )

    customer, subscription, plan = message.splitlines()
    assert "row 602, column B (stripe_customer_id): 'cus_1' belongs to the tenant 'old'" in customer
    assert "row 603, column D (stripe_subscription_id): 'sub_1' belongs" in subscription
    assert "row 604, column C (plan): The plan 'sandbox' is test-only" in plan
    assert await owner.fetchval("SELECT count(*) FROM quotum.tenants") == 1


async def test_problems_and_files_are_bounded(run_import, monkeypatch):
    many = await refusal(run_import, "id,plan", *(f"t{n},gold" for n in range(200)))
    assert len(many.splitlines()) == 51
    assert "more problems" in many

    assert "1,048,576 rows" in await refusal(run_import, b"id\n" + b"a\n" * sheet.MAX_ROWS)
    monkeypatch.setattr(sheet, "MAX_MEGABYTES", 1)
    assert "larger than 1 MB" in await refusal(run_import, b"x" * 1_000_001)


async def test_what_marks_a_cell_as_text_is_no_part_of_its_value(run_import, owner):
    await run_import(
        "id,name,asaas_customer_id,plan,valid_until",
        """="00123",="007",'0099,pro,'2027-12-31""",
        """'0042,'t Hooft,="",,""",
    )

    rows = await owner.fetch("SELECT id, name, asaas_customer_id FROM quotum.tenants ORDER BY id")
    assert list(map(tuple, rows)) == [("00123", "007", "0099"), ("0042", "'t Hooft", "")]
