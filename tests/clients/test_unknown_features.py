from quotum_client import _cache
from quotum_client.v1 import entitlement_service_pb2 as pb
from tests.support.deployment import catalog_data


def warned(caplog):
    return [each.args[0] for each in caplog.records if "No plan has" in str(each.msg)]


async def test_only_a_name_that_no_plan_has_is_warned_of_and_only_once(
    api, deployment, client, tenant, caplog
):
    for name in ("ssso", "sso", "ssso"):
        assert await client.has_feature(tenant, name) is False

    data = catalog_data()
    data["plans"]["enterprise"]["features"]["audit"] = True
    await deployment.apply(data)
    other = await api.new_tenant()
    for name in ("audit", "ssso"):
        assert await client.has_feature(other, name) is False

    assert warned(caplog) == ["ssso"]


def check(names, **fields):
    cache = _cache.Cache(size=10, max_usage_age=1, max_stale=0)
    entry = cache.keep(cache.begin("acme"), pb.GetEntitlementsResponse(**fields))
    assert not any(cache.has_feature(entry, name) for name in names)


def test_a_server_that_does_not_list_other_features_causes_no_warning(caplog):
    check(["audit"])

    assert warned(caplog) == []


def test_the_warnings_end_at_their_limit(caplog, monkeypatch):
    monkeypatch.setattr(_cache, "MAX_UNKNOWN_FEATURES", 2)

    check("abcabc", features_not_in_plan={})

    assert warned(caplog) == ["a", "b"]
