"""Replacing links in the posts of a watched CMS: a preview, saving it, and taking it back."""
