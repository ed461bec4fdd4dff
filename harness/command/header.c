#include "harness/command/commands.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <time.h>

static json_t *processor_name(void)
{
    char line[256], name[sizeof line] = "";
    FILE *file = fopen("/proc/cpuinfo", "re");
    while (file && !*name && fgets(line, sizeof line, file))
        sscanf(line, "model name : %255[^\n]", name);
    if (file)
        fclose(file);
    return safe_string(name);
}

json_t *run_header(const char *kind, const options *o)
{
    char date[32];
    struct tm utc;
    strftime(date, sizeof date, "%FT%TZ", gmtime_r(&(time_t){time(NULL)}, &utc));
    struct utsname system;
    uname(&system);
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    return json_pack("{s:i, s:s, s:s, s:s, s:O, s:O, s:{s:o, s:s, s:i}}", "version", 1, "kind",
                     kind, "opconform", PACKAGE_VERSION, "date", date, "command", o->command_line,
                     "options", o->port.options, "machine", "processor", processor_name(),
                     "architecture", system.machine, "cores", CPU_COUNT(&allowed));
}
