from standardwebhooks import Webhook

from tests.delivery.webhooks.deliveries import state, tried
from tests.support.deployment import ENCRYPTION_KEY
from tests.support.processes import quotum
from tests.support.workers import working

NEW_KEY = "f3a91c07be5d4826a7c0d95e1b38f6427d0ac5e9"


def rotate(deployment, *keys):
    env = deployment.env | {"QUOTUM_ENCRYPTION_KEYS": ",".join(keys)}
    return quotum("encryption", "rotate", env=env)


async def test_after_a_rotation_the_new_key_alone_signs_with_the_same_secrets(
    deployment, api, partner, redis_url
):
    endpoint = await partner.subscribe(api)
    overlapping = (await api.RotateEndpointSecret(endpoint_id=endpoint.id)).endpoint

    output = (await rotate(deployment, NEW_KEY, ENCRYPTION_KEY)).succeeded()

    assert "again: 1." in output
    async with working(deployment, redis_url, encryption_keys=NEW_KEY) as worker:
        assert state(await tried(api, worker, endpoint)) == "delivered"
    (posted,) = partner.received
    for secret in (endpoint.secret, overlapping.secret):
        assert Webhook(secret).verify(posted.body, posted.headers) == posted.json


async def test_a_secret_that_no_key_opens_is_named_and_kept(deployment, api, partner):
    endpoint = await partner.subscribe(api)

    (await rotate(deployment, NEW_KEY)).refused(endpoint.id, "Add the key that sealed it")
    (await rotate(deployment)).refused("Set QUOTUM_ENCRYPTION_KEYS")

    assert "again: 1." in (await rotate(deployment, NEW_KEY, ENCRYPTION_KEY)).succeeded()
