from prometheus_client.parser import text_string_to_metric_families

from tests.support.stripe_events import http_client


async def scraped(api):
    return await scraped_at(api.replica.http_url)


async def scraped_at(http_url):
    """By each sample's name, less `quotum_`, and its labels' values."""
    async with http_client(http_url) as client:
        text = (await client.get("/metrics")).text
    return {
        (sample.name.removeprefix("quotum_"), *sorted(sample.labels.values())): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
