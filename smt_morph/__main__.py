from smt_morph.cli.main import main

main()
