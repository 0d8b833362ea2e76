from datetime import datetime

import pytest


def test_the_fourth_search_of_a_day_waits_for_the_next(user, quotum_clock):
    answers = [user.get("/search") for _ in range(4)]

    assert [each.status_code for each in answers] == [200, 200, 200, 429]
    assert 0 < int(answers[-1].headers["retry-after"]) <= 24 * 3600
    quotum_clock.set(datetime.fromisoformat(answers[-1].json()["resets_at"]))
    assert user.get("/search").status_code == 200


def test_a_wrong_method_uses_no_search(user):
    assert [user.request(each, "/search").status_code for each in ("POST", "HEAD")] == [405, 405]

    assert [user.get("/search").status_code for _ in range(3)] == [200, 200, 200]


def test_an_upgrade_lifts_the_limit_on_searches(user, upgrade):
    answers = [user.get("/search") for _ in range(4)]
    assert answers[-1].json()["upgrade_plan"] == "pro"

    upgrade()

    assert user.get("/search").status_code == 200


def test_exporting_needs_the_pro_plan(user, upgrade):
    user.post("/notes", json={"text": "Buy milk"})
    refused = user.get("/export")
    assert (refused.status_code, refused.json()["reason"]) == (402, "not_in_plan")

    upgrade()

    assert user.get("/export").json() == ["Buy milk"]


def test_a_summary_costs_only_its_own_words_but_needs_room_for_the_longest(user):
    text = {"text": "word " * 30 + ". The rest."}
    answers = [user.post("/summaries", json=text) for _ in range(3)]

    assert [each.status_code for each in answers] == [200, 200, 429]
    assert (answers[-1].json()["used"], answers[-1].json()["requested"]) == (60, 50)


def test_the_database_refuses_a_third_note_until_an_upgrade(user, upgrade):
    answers = [user.post("/notes", json={"text": "Hello"}) for _ in range(3)]
    assert [each.status_code for each in answers] == [201, 201, 402]

    upgrade()

    assert user.post("/notes", json={"text": "Hello"}).status_code == 201


@pytest.mark.parametrize("path", ["/notes", "/summaries"])
def test_what_is_not_text_is_refused(user, path):
    for text in (rb'"\ud800"', rb'"\u0000"', b"NaN"):
        body, headers = b'{"text": %s}' % text, {"content-type": "application/json"}

        assert user.post(path, content=body, headers=headers).status_code == 422


def test_a_stranger_gets_past_no_wall(user):
    user.headers["x-tenant"] = "nobody"

    answers = [user.get(path) for path in ("/search", "/export")]
    answers += [user.post(path, json={"text": "Hello"}) for path in ("/summaries", "/notes")]

    assert [each.status_code for each in answers] == [403] * 4
