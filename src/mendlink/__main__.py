from mendlink.cli.main import main

if __name__ == "__main__":
    main(quick_exit=False)  # A profiler or `runpy` may have work to do after it.
