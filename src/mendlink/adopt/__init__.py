"""Taking the checker up on an old site: failing only on new breakage, and keeping the ignore list it has."""
