/* Which Python runs a Python port, and which the generator. */
#ifndef HARNESS_INTERPRETER_H
#define HARNESS_INTERPRETER_H

/* The interpreter for a port that imports `package`, where --python names none: $OPCONFORM_PYTHON,
 * or else the first python3 on PATH that has both it and NumPy. NULL if there is none. The first
 * call for a package says on standard error which it is, and must not race with other calls. */
const char *default_interpreter(const char *package);
/* Likewise, for Python 3.10 or later with NumPy, but it says nothing. For the caller to free. */
char *generator_interpreter(void);

#endif
