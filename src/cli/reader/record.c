#include "cli/reader/record.h"

#include <string.h>

/* Unquotes the word at `*rest` in place, and moves past it. */
static const char *take_word(char **rest) {
    char *word = *rest, *end = word, *next = word;
    bool quoted = false, escapes = false;
    for (; *next && (quoted || *next != ' '); next++) {
        if (!quoted && next[0] == '$' && next[1] == '\'') {
            escapes = true;
        } else if (*next == '\'') {
            quoted = !quoted;
        } else if (*next == '\\' && escapes && strspn(next + 1, "01234567") >= 3) {
            *end++ = (char)((next[1] - '0') * 64 + (next[2] - '0') * 8 + (next[3] - '0'));
            next += 3;
        } else {
            next += *next == '\\' && !quoted && next[1];
            *end++ = *next;
        }
    }
    *rest = next + strspn(next, " ");
    *end = '\0';
    return word;
}

const cli_record *cli_parse_record(const char *line) {
    size_t most = 1;
    for (const char *c = line; *c; c++) most += c[0] == '-' && c[1] == '-';
    cli_record *record = cli_alloc(1, sizeof *record);
    cli_setting *settings = cli_alloc(most, sizeof *settings);
    char *rest = cli_text("%s", line);
    take_word(&rest);
    *record = (cli_record){.line = line, .command = take_word(&rest), .settings = settings};
    while (*rest) {
        bool is_option = strncmp(rest, "--", 2) == 0;
        const char *word = take_word(&rest);
        if (is_option)
            settings[record->setting_count++] = (cli_setting){word + 2, ""};
        else if (record->setting_count)
            settings[record->setting_count - 1].value = word;
    }
    return record;
}

const char *cli_recorded(const cli_record *record, const char *name) {
    for (size_t i = 0; record && i < record->setting_count; i++)
        if (strcmp(record->settings[i].name, name) == 0) return record->settings[i].value;
    return NULL;
}
