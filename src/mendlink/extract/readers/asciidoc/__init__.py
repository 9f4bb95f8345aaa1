"""AsciiDoc, as Asciidoctor reads it. No Python parser follows it or gives positions, so it is scanned here."""
