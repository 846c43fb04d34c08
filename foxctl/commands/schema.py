import json

from foxctl.options import command_app

app = command_app()


@app.command()
def schema() -> None:
    """Print the stack file's JSON Schema, for editors."""
    from components.schema import stack_file_schema

    print(json.dumps(stack_file_schema(), indent=2))
