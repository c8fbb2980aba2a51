#include "cli/command.h"

#include <errno.h>

bool flag_given(const Invocation *invocation, const Flag *flag)
{
    return flag_value(invocation, flag) != NULL;
}

const char *flag_value(const Invocation *invocation, const Flag *flag)
{
    Strings values = flag_values(invocation, flag);
    return values.count ? vec_last(values) : NULL;
}

Strings flag_values(const Invocation *invocation, const Flag *flag)
{
    Strings values = {0};
    EACH (argument, invocation->arguments)
        if (argument.flag == flag)
            vec_push(invocation->arena, &values, argument.value);
    return values;
}

bool flag_number(const Invocation *invocation, const Flag *flag, uint64_t *number)
{
    const char *text = flag_value(invocation, flag);
    if (!text)
        return true;
    errno = 0;
    uint64_t value = strtoull(text, NULL, 10);
    if (errno || !value || text[strspn(text, "0123456789")]) {
        command_misused(invocation, "%s takes a positive whole number, not '%s'", flag->name, text);
        return false;
    }
    *number = value;
    return true;
}

Status command_misused(const Invocation *invocation, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    diag_error(invocation->diags, NOWHERE, "%s",
               text_vformat(invocation->arena, format, arguments));
    va_end(arguments);
    if (invocation->command)
        diag_help(invocation->diags, "see `cleave %s --help`", invocation->command->name);
    else
        diag_help(invocation->diags, "see `cleave --help`");
    return STATUS_TROUBLE;
}

void command_print(const Buffer *text)
{
    if (text->size)
        fwrite(text->data, 1, text->size, stdout);
}
