// Every page works without this. It makes pickers search as you type, and asks before what is final.

for (const search of document.querySelectorAll("[data-choices]")) {
  const select = search.nextElementSibling;
  const hint = document.getElementById(`${select.id}-hint`);
  let timer;
  let setAside = "";

  function choose(id) {
    select.value = id;
    select.dispatchEvent(new Event("change"));
  }

  async function refresh() {
    const query = search.value;
    try {
      const response = await fetch(`${search.dataset.choices}&${new URLSearchParams({ query })}`);
      const found = await response.json();
      if (query !== search.value) return;
      for (const option of [...select.options]) {
        if (option.value && !option.selected) option.remove();
      }
      const choices = Object.entries(found.choices);
      for (const [id, label] of choices) {
        if (id !== select.value) select.add(new Option(label, id));
      }
      if (query && choices.length === 1) choose(choices[0][0]);
      else if (!select.value && setAside in found.choices) choose(setAside);
      hint.textContent = found.hint;
    } catch {
      hint.textContent = "The search failed. Try again, or reload the page.";
    }
  }

  search.addEventListener("input", () => {
    // At once, or a quick Save would send the old choice under the new search.
    if (search.value && select.value) {
      setAside = select.value;
      choose("");
    }
    clearTimeout(timer);
    timer = setTimeout(refresh, 150);
  });
  search.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    select.focus();
  });
}

// A sale's price does not pass to another product unasked. Empty takes that product's own.
const oldPrice = document.querySelector("[name='was:unit_price_minor']");
if (oldPrice) {
  const { product_id: product, unit_price_minor: price, "was:product_id": oldProduct } = oldPrice.form;
  product.addEventListener("change", () => {
    if (product.value === oldProduct.value) price.value ||= oldPrice.value;
    else if (price.value === oldPrice.value) price.value = "";
  });
}

// A notice is shown once, and not again by a reload or to whoever is sent the URL.
const here = new URL(location);
if (here.searchParams.has("done")) {
  here.searchParams.delete("done");
  history.replaceState(null, "", here);
}

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// On a phone, the menus scroll sideways.
for (const link of document.querySelectorAll("nav [aria-current]")) {
  link.parentElement.scrollLeft = link.offsetLeft - link.parentElement.clientWidth / 3;
}
