from quotum.accounts.tenants.search import find_tenants
from quotum.base.caller import Caller
from tests.billing.orders.shop import Shop

QUERIES = {"João": "JOAO", "Straße": "STRASSE", "Жук": "жУК", "Łódź": "łodz", "Οδυσσέας": "ΟΔΥΣ"}


async def test_tenants_and_customers_are_found_whatever_the_case_and_accents(deployment, api):
    shop = await Shop.open(api, await api.new_tenant())
    for name in QUERIES:
        await api.new_tenant(name=name)
        await shop.CreateCustomer(customer={"name": name}, idempotency_key=name.encode().hex())

    async with deployment.database() as database, database.reading(Caller("test")) as tx:
        for name, query in QUERIES.items():
            assert [each.name for each in await find_tenants(tx, query, 9)] == [name]
            assert [e.name for e in (await shop.ListCustomers(query=query)).customers] == [name]
