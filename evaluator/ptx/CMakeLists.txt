target_sources(whet_evaluator PRIVATE
    lexer.c module.c parse_function.c parse_module.c parse_operand.c parse_variable.c parser.c)
