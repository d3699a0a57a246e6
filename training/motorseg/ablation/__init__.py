"""The papers' tables, at a chosen budget."""
