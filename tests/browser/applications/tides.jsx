export default () => (
  <main>
    <h1>Gezeiten</h1>
    <h2 id="neap">Nipptide</h2>
    <p>Bei Halbmond ist der Unterschied zwischen Ebbe und Flut am kleinsten.</p>
    <a href="/tables.pdf">Tafeln</a>
  </main>
);
