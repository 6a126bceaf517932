from videoaesbench.cli import main

main()
