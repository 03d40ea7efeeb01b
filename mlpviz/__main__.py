from mlpviz.cli.main import main

main()
