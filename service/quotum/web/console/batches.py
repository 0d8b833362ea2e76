"""Cost batches, and retrying or voiding one."""

from starlette.responses import Response

from quotum.base.errors import Invalid
from quotum.billing.settlement import repairs, store
from quotum.billing.settlement.model import State
from quotum.web.console.lists import Listing, columns, from_snapshots
from quotum.web.console.queries import BATCH_GROUPS
from quotum.web.console.serving import route
from quotum.web.console.visit import Visit, redirect

_REPAIRS = {"retry": repairs.retry, "void": repairs.void}
_LISTING = Listing(
    "batches",
    columns(
        "id tenant_id state reason detail event_name customer_id value stamped_at identifier"
        " is_late created_at settled_at"
    ),
    "tenant state",
)
_STATES = {**BATCH_GROUPS, **{state.value: (state,) for state in State}}


async def batches(visit: Visit) -> Response:
    if (chosen := visit.query("state")) and chosen not in _STATES:
        raise Invalid("INVALID_FIELD", f"state must be one of: {', '.join(_STATES)}.")
    fetch = from_snapshots(visit, store.list_batches, visit.tenant_id, _STATES.get(chosen, ()))
    return await _LISTING.show(visit, fetch, states=list(_STATES))


async def batch(visit: Visit) -> Response:
    form = visit.form()
    async with visit.reading() as tx:
        found = await store.get_batch(tx, visit.query("id"))
        void = await repairs.effect_of_void(tx, found)
    if visit.posted:
        with form.noting_errors():
            if (action := form.text("action")) not in _REPAIRS:
                raise Invalid("INVALID_FIELD", "Choose Retry or Void.")
            async with visit.database.writing(visit.caller) as tx:
                if await form.is_first(tx, f"repair {found.id}", found.tenant_id):
                    await _REPAIRS[action](tx, found.id, form.text("reason"))
            return redirect("batch", id=found.id, done=action)
    return visit.render("batch", form, batch=found, void=void)


routes = [route("batches", batches), route("batch", batch, posts=True)]
