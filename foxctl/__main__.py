from foxctl.launch import main

main()
