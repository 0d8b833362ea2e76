import csv
import fcntl
import io
import json
import os
from decimal import Decimal
from itertools import count

import duckdb
import pytest

from quotum.cli import usage_files, usage_rows
from quotum.limits.reports import feed
from tests.support.api import items
from tests.support.examples import ROOT, example, paste
from tests.support.pricing import price_list
from tests.support.processes import quotum
from tests.support.usage import read_on, sums

PAGE = "docs/guides/export.md"
FORMULAS = "=1+1", "-2+3", "@A1", "\t=x", 'a;=b,"c"\r\n+d', "\N{FULLWIDTH EQUALS SIGN}1"


@pytest.fixture
async def team(deployment, api, monkeypatch):
    monkeypatch.setattr(feed, "MAX_PAGE_SIZE", 2)
    await api.set_clock("2030-03-01T00:00")
    await deployment.apply(price_list())
    tenant = await api.new_tenant(id="acme")
    await api.subscribe(tenant, "team", quantity=2)
    for key, model in enumerate(("large", "large", "é;=1", "")):
        await api.consume(
            tenant, str(key), by={"member": "ana"}, properties={"model": model}, large_tokens=1001
        )
    await api.refund(tenant, "0", "undo", large_tokens=1)
    return tenant


@pytest.fixture
def env(api):
    return {"QUOTUM_ADDRESS": api.replica.grpc_address, "QUOTUM_API_KEY": api.key, "COLUMNS": "500"}


@pytest.fixture
def export(env):
    return lambda *words: quotum("usage", "export", *words, env=env)


def parsed(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def keys(text):
    return [row["idempotency_key"] for row in parsed(text)]


async def test_duckdb_finds_the_sums_of_query_usage_in_both_formats(
    api, team, export, env, tmp_path, monkeypatch
):
    await paste(example(PAGE, "--output usage.csv"), tmp_path, env)
    (await export("-o", tmp_path / "usage.jsonl")).succeeded()
    monkeypatch.chdir(tmp_path)

    tokens = await sums(api, team, "large_tokens", "property.model")
    credits = await sums(api, team, "credits", "property.model")
    assert (tokens["large"], credits["large"]) == (2001, Decimal("6.003"))
    query = example(PAGE, "FROM usage")
    for reader in ("read_csv", "read_json"):
        with duckdb.connect() as database:
            database.execute(example(PAGE, reader))
            found = database.execute(query).fetchall()
        assert {row[:3]: row[3:] for row in found} == {
            (team, "large_tokens", model or None): (tokens[model], credits[model])
            for model in tokens
        }


def test_the_page_lists_the_columns_in_their_order():
    table = (ROOT / PAGE).read_text().split("## Columns")[1].split("##")[0]

    assert [line.split("`")[1] for line in table.splitlines() if line.startswith("| `")] == list(
        usage_rows.COLUMNS
    )


async def test_formulas_are_text_in_csv_and_unchanged_in_json_lines(api, team, export):
    for key, formula in enumerate(FORMULAS):
        await api.RecordUsage(
            tenant_id=team,
            idempotency_key=str(key + 10),
            items=items(requests=1),
            reference=formula,
        )

    table = parsed((await export()).succeeded())
    lines = list(map(json.loads, (await export("--format", "jsonl")).succeeded().splitlines()))

    assert tuple(line["reference"] for line in lines[5:]) == FORMULAS
    assert [row["reference"][0] for row in table[5:]] == [*"''''a'"]
    assert table[9]["reference"] == "a;'=b,\"c\"\n'+d"
    assert table[4]["quantity"] == lines[4]["quantity"] == "-1"
    assert lines[4]["occurred_at"] == "2030-03-01T00:00:00.000000Z"
    assert ";" not in table[2]["properties"]
    assert json.loads(table[2]["properties"]) == lines[2]["properties"] == {"model": "é;=1"}


async def test_a_run_adds_what_is_new_to_the_same_file_or_to_a_new_one(api, team, export, tmp_path):
    first, second, cursor = tmp_path / "1.csv", tmp_path / "2.csv", tmp_path / "cursor"
    assert "Exported 5 rows" in (await export("-o", first, "--cursor", cursor)).stderr
    # As an editor on Windows saves it.
    cursor.write_text(cursor.read_text(), "utf-8-sig", newline="\r\n")

    printed = []
    for key, output in (("a", first), ("b", second), ("c", "-")):
        await api.consume(team, key, requests=1)
        printed.append((await export("-o", output, "--cursor", cursor)).succeeded())

    assert keys(first.read_text()) == [*"0123", "undo", "a"]
    assert (keys(second.read_text()), keys(printed[2]), printed[0]) == (["b"], ["c"], "")
    assert keys((await export("--cursor", cursor)).succeeded()) == []


class Killed(BaseException):
    pass


@pytest.mark.parametrize("format", ["csv", "jsonl"])
@pytest.mark.parametrize("next_name", ["out", "other"])
def test_a_kill_at_any_step_loses_and_repeats_nothing(tmp_path, monkeypatch, format, next_name):
    pages = [b"1\n2\n", b"3\n4\n", b"5\n"]

    def run(folder, name, steps):
        def sync(descriptor):
            if next(steps) == 0:
                draft, output = folder / "cursor.new", folder / name
                for path in (draft, output):
                    if path.exists() and os.path.samestat(path.stat(), os.fstat(descriptor)):
                        os.truncate(path, path.stat().st_size - 1)  # Its last write is torn.
                raise Killed

        monkeypatch.setattr(os, "fsync", sync)
        with (
            usage_files.bookmarked(folder / "cursor", format) as bookmark,
            usage_files.writing(bookmark, folder / name) as writer,
        ):
            for number in range(int(bookmark.position.cursor or 0), len(pages)):
                writer.write(pages[number], str(number + 1))
            writer.finish()

    for step in range(14):
        (folder := tmp_path / str(step)).mkdir()
        with pytest.raises(Killed):
            run(folder, "out", count(-step))
        run(folder, next_name, count(1))

        files = [(folder / name).read_bytes() for name in dict.fromkeys(["out", next_name])]
        header = usage_rows.header(format)
        assert all(each.startswith(header) for each in files if each)
        assert b"".join(each.removeprefix(header) for each in files) == b"".join(pages)


async def test_a_run_that_fails_midway_is_taken_up_and_standard_output_starts_again(
    team, export, tmp_path, monkeypatch
):
    output, cursor, whole = tmp_path / "u.csv", tmp_path / "cursor", (await export()).succeeded()
    require_kept = feed._require_kept

    async def only_the_first_page(tx, after, stamp, *rest):
        await require_kept(tx, after, stamp and 1, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(feed, "_require_kept", only_the_first_page)
        (await export("-o", output)).refused("CURSOR_OF_ANOTHER_HISTORY", "new file")
        assert keys((failed := await export("--cursor", cursor)).stdout) == ["0", "1"]
    with output.open("a") as file:
        file.write('"half a row')
    moved = output.rename(tmp_path / "moved")
    (await export("-o", output)).refused("interrupted", "Put it back")
    moved.rename(output)

    (await export("-o", output)).succeeded()
    assert output.read_text() == (await export("--cursor", cursor)).succeeded() == whole
    assert failed.code == 1


async def test_what_would_spoil_an_export_is_refused(team, export, tmp_path):
    output, other, cursor = tmp_path / "u.csv", tmp_path / "other", tmp_path / "u.csv.cursor"
    (await export("-o", output)).succeeded()
    other.write_bytes(b"x" * output.stat().st_size)
    before = [each.read_bytes() for each in (output, other, cursor)]

    with (tmp_path / "u.csv.cursor.lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        (await export("-o", output)).refused("Another export")
    (await export("-o", output, "--format", "jsonl")).refused("Give --format csv")
    (await export("-o", other)).refused("left as it is")
    (await export("-o", other, "--cursor", cursor)).refused("left as it is")
    (await export("--cursor", other)).refused("not a cursor file", "not JSON")
    (await export("-o", output, "--cursor", output)).refused("different files", code=2)
    (await export("-o", tmp_path / "no/u.csv")).refused("Make the folder", code=2)

    assert [each.read_bytes() for each in (output, other, cursor)] == before


async def test_an_expired_cursor_says_what_to_do(api, team, export, worker, tmp_path):
    (await export("-o", tmp_path / "u.csv")).succeeded()
    await api.consume(team, requests=1)
    await api.set_clock("2031-06-01T00:00")
    await worker.sweep("retention")

    (await export("-o", tmp_path / "u.csv")).refused("CURSOR_EXPIRED", "delete the cursor file")


async def test_consume_takes_properties_and_show_sums_by_them(api, team, env):
    await api.UpdateTenant(
        tenant={"id": team, "time_zone": "America/Sao_Paulo"}, update_mask={"paths": ["time_zone"]}
    )
    labels = "--entity", "member=ana", "--property", "model=a=b"
    (await quotum("consume", team, "credits=9", *labels, env=env)).succeeded()
    assert (await read_on(api))[0][-1].properties == {"model": "a=b"}

    printed = await paste(example("docs/guides/shell.md", "usage show"), env=env)
    total = await quotum("usage", "show", team, "credits", "--since", "2030-03-01", env=env)

    assert printed.splitlines()[:3] == [
        "day\tproperty.model\tquantity",
        "2030-02-28\ta=b\t9",
        "2030-02-28\tlarge\t6.003",
    ]
    assert total.succeeded() == "quantity\n21.009\n"
