#include "harness/base/paths.h"

#include "harness/base/base.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char *locate(const char *when_built, const char *when_installed, const char *name)
{
    AUTO_FREE char *self = realpath("/proc/self/exe", NULL);
    if (!self)
        die("cannot find my own executable: %s", strerror(errno));
    const char *directory = dirname(self);
    AUTO_FREE char *worker = format("%s/opconform-worker", directory);
    const char *place = access(worker, X_OK) == 0 ? when_built : when_installed;
    return format("%s/%s/%s", *place == '/' ? "" : directory, place, name);
}

char *path_of_program(const char *name)
{
    return locate(".", BIN_TO_LIBEXEC, name);
}

char *path_of_golden_set(void)
{
    return locate(".", BIN_TO_DATA, "golden");
}

char *path_of_source(const char *name)
{
    return locate(BUILD_TO_SOURCE, BIN_TO_DATA, name);
}

char *path_of_headers(void)
{
    return locate(BUILD_TO_SOURCE "/include", BIN_TO_INCLUDE, "");
}
