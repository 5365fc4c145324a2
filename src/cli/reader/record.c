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

const cli_record *cli_parse_record(const char *line, const char *inherited) {
    const char *whole = cli_text("%s %s", line, inherited);
    size_t most = 0, count = 0;
    for (const char *c = whole; *c; c++) most += c[0] == '-' && c[1] == '-';
    cli_record *record = cli_alloc(1, sizeof *record);
    cli_setting *settings = cli_alloc(most, sizeof *settings);
    char *copy = cli_text("%s", whole), *rest = copy;
    take_word(&rest);
    const char *command = take_word(&rest);
    while (*rest) {
        const char *start = rest;
        bool is_option = strncmp(rest, "--", 2) == 0;
        const char *word = take_word(&rest);
        if (!is_option) continue;
        const char *value = strncmp(rest, "--", 2) == 0 ? "" : take_word(&rest);
        const char *words = whole + (start - copy);
        int length = (int)(rest - start);
        while (words[length - 1] == ' ') length--;
        settings[count++] = (cli_setting){word + 2, value, cli_text("%.*s", length, words)};
    }
    *record = (cli_record){line, command, settings, count};
    return record;
}

const char *cli_recorded(const cli_record *record, const char *name) {
    for (size_t i = 0; record && i < record->setting_count; i++)
        if (cli_same_name(record->settings[i].name, name)) return record->settings[i].value;
    return NULL;
}
