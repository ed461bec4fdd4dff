/* Keeps ICU's 30 MB out of our programs. Debian's libxml2 turns to ICU for an encoding that neither
 * it nor iconv knows, and we write only UTF-8. This is an ICU that knows no encoding either. */
#include <stdlib.h>
#include <unicode/urename.h> /* Puts ICU's version into the names. */

void *ucnv_open(const char *name, int *error);

void *ucnv_open(const char *name, int *error)
{
    (void)name;
    *error = 16; /* U_UNSUPPORTED_ERROR */
    return NULL;
}

/* These take a converter, and there is none. */
#define NEVER_CALLED(name)                                                                         \
    void name(void);                                                                               \
    void name(void)                                                                                \
    {                                                                                              \
        abort();                                                                                   \
    }

NEVER_CALLED(ucnv_close)
NEVER_CALLED(ucnv_convertEx)
NEVER_CALLED(ucnv_setFromUCallBack)
NEVER_CALLED(ucnv_setToUCallBack)
NEVER_CALLED(UCNV_FROM_U_CALLBACK_STOP)
NEVER_CALLED(UCNV_TO_U_CALLBACK_STOP)
