import { lazy, Suspense } from "react";
import { createRoot } from "react-dom/client";
import { BrowserRouter, Link, Navigate, Route, Routes } from "react-router";

const Tides = lazy(() => import("./tides.jsx"));
const Home = () => (
  <main>
    <h1>Der Hafen</h1>
    <p>Hier liegen die Boote der Fischer, und hier beginnt jeden Morgen der Markt.</p>
    <Link to="/tides#neap">Nipptide</Link> <Link to="/tides#spring">Springtide</Link>
    <Link to="/old">Alte Tafeln</Link> <Link to="/winds">Winde</Link>
  </main>
);

createRoot(document.getElementById("root")).render(
  <BrowserRouter>
    <nav><Link to="/">Start</Link> <Link to="/tides">Gezeiten</Link></nav>
    <Suspense fallback="Lädt…">
      <Routes>
        <Route path="/" element={<Home />} />
        <Route path="/tides" element={<Tides />} />
        <Route path="/old" element={<Navigate to="/tides" replace />} />
        <Route path="*" element={<h1>Hier ist nichts</h1>} />
      </Routes>
    </Suspense>
  </BrowserRouter>,
);
