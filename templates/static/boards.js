// Another board's link leads to this page there, or else to the nearest page above it.
const links = [...document.querySelectorAll("[aria-label=Boards] a")];
const homes = links.map((link) => new URL(link.dataset.home ?? link.href, location).href);
const own = homes[links.findIndex((link) => link.ariaCurrent)];

links.forEach((link, at) => {
  async function aim() {
    let path = (location.origin + location.pathname).slice(own.length);
    let view = location.search + location.hash;
    const file = () => homes[at] + path.replace(/\/$/, "/index.html");
    while (path && !(await fetch(file(), { method: "HEAD" })).ok) {
      if (path.endsWith("/")) view = "";
      path = path.replace(/[^/]*\/?$/, "");
    }
    link.href = homes[at] + path + view;
  }
  link.onpointerenter = link.onfocus = () => aim().catch(() => {});
  link.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    link.onfocus().then(() => location.assign(link));
  };
});
