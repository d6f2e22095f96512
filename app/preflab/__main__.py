from preflab.cli import main

main(prog_name="preflab")
