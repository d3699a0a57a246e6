"""`python -m motorseg`, which is also how torchrun starts it."""

from motorseg.cli import main

if __name__ == "__main__":
    main()
