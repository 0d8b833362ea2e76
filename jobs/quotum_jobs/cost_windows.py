"""Moves another dispatcher's windows out of its Redis, and into batches."""

from typing import Any

import redis
from redis.asyncio import Redis

from quotum.base.errors import Invalid, Unavailable
from quotum.base.settings import Settings, revealed
from quotum.base.sweeps.progress import Progress
from quotum.billing.settlement.windows import Layout, Window, take_in

KEYS_AT_ONCE = 500
MAX_FIELDS = 100
TIMEOUT_SECONDS = 10

# Nil if the key has gone, and 0 if it holds anything but a small hash.
_READ = f"""
    local kind = redis.call('TYPE', KEYS[1]).ok
    if kind == 'none' then return nil end
    if kind ~= 'hash' or redis.call('HLEN', KEYS[1]) > {MAX_FIELDS} then return 0 end
    return redis.call('HGETALL', KEYS[1])
"""
_DELETE_IF_UNCHANGED = """
    if redis.call('EXISTS', KEYS[1]) == 0 then return 1 end
    if redis.pcall('HLEN', KEYS[1]) ~= #ARGV / 2 then return 0 end
    for i = 1, #ARGV, 2 do
        if redis.call('HGET', KEYS[1], ARGV[i]) ~= ARGV[i + 1] then return 0 end
    end
    return redis.call('DEL', KEYS[1], KEYS[2])
"""
_CHANGED = "Its contents differ from those that its batch was made from."


async def take_in_windows(progress: Progress, settings: Settings) -> None:
    layout = Layout(settings.cost_window_key, settings.cost_window_field)
    try:
        async with Redis.from_url(
            revealed(settings.cost_window_redis_url),
            socket_timeout=TIMEOUT_SECONDS,
            socket_connect_timeout=TIMEOUT_SECONDS,
        ) as client:
            cursor = None
            while cursor != 0:
                cursor, keys = await client.scan(cursor or 0, layout.glob, KEYS_AT_ONCE)
                found = {key for key in keys if isinstance(key, bytes) and layout.is_window(key)}
                if windows := sorted(found):
                    await _move(progress, client, layout, windows)
    except (redis.RedisError, ValueError, TypeError) as error:
        # The library's error could quote a piece of the password.
        raise Unavailable(
            "REDIS_UNAVAILABLE",
            f"The windows in Redis were not read ({type(error).__name__})."
            " Check QUOTUM_COST_WINDOW_REDIS_URL.",
        ) from None


async def _move(progress: Progress, client: Redis, layout: Layout, keys: list[bytes]) -> None:
    def leave(key: bytes, why: str) -> None:
        progress.report(f"The window {key[:300].decode(errors='replace')!r} stays in Redis. {why}")

    read: dict[bytes, tuple[Window, list[bytes]]] = {}
    answers = await _for_each(client, _READ, 1, [[key] for key in keys])
    for key, flat in zip(keys, answers, strict=True):
        try:
            if flat == 0:
                leave(key, f"It is not a hash of at most {MAX_FIELDS} fields.")
            elif flat:
                read[key] = layout.read(key, dict(zip(flat[::2], flat[1::2], strict=True))), flat
        except Invalid as error:
            leave(key, error.message)
    if not read:
        return
    async with progress.database.writing(progress.caller) as tx:
        stored = await take_in(tx, [window for window, _ in read.values()])
    safe = [
        [key, key + b":control", *flat] for key, (w, flat) in read.items() if w.reference in stored
    ]
    answers = await _for_each(client, _DELETE_IF_UNCHANGED, 2, safe)
    gone = {call[0] for call, is_gone in zip(safe, answers, strict=True) if is_gone}
    for key in read.keys() - gone:
        leave(key, _CHANGED)


async def _for_each(client: Redis, script: str, keys: int, calls: list[list[bytes]]) -> list[Any]:
    pipeline = client.pipeline(transaction=False)
    for arguments in calls:
        pipeline.eval(script, keys, *arguments)
    return await pipeline.execute()
