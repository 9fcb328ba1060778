from placings.cli import main

main(prog_name="placings")
