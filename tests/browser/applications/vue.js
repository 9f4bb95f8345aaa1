import { createApp, h } from "vue";
import { createRouter, createWebHashHistory, RouterLink, RouterView } from "vue-router";

const link = (to, text) => h(RouterLink, { to }, () => text);
const view = (title, ...rest) => ({ render: () => h("main", [h("h1", title), ...rest.map((make) => make())]) });
const routes = [
  { path: "/", component: view("港", () => h("p", "漁師の船が並び、毎朝ここで市場が開かれます。"), () => link("/tides#neap", "小潮"), () => link("/winds", "風")) },
  { path: "/tides", component: view("潮汐", () => h("p", { id: "neap" }, "半月の頃は干満の差が最も小さくなります。"), () => link("/tides#spring", "大潮")) },
  { path: "/:rest(.*)*", component: view("迷子になりました") },
];

createApp({ render: () => h(RouterView) }).use(createRouter({ history: createWebHashHistory(), routes })).mount("#root");
