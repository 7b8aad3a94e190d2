#include "grade/class/download_names.h"

#include <regex.h>
#include <strings.h>
#include <time.h>

enum { MOST_GROUPS = 8 };
enum { MOODLE, BRIGHTSPACE, CANVAS, CANVAS_ANONYMOUS, CANVAS_SUFFIX, PATTERNS };

/* After the student, Canvas has a file's number, or a word for what was typed in. */
#define CANVAS_FILE "_([1-9][0-9]*_(.+)|((text|link)\\.html))$"

static const char *const patterns[PATTERNS] = {
    /* Ana Alpha_123_assignsubmission_file_csim.c */
    [MOODLE] = "^([^_]+)(_([0-9]+))?_assignsubmission_[a-z]+_?",
    /* 123-456 - Ana Alpha - Sep 20, 2024 1035 PM - csim.c */
    [BRIGHTSPACE] = "^([0-9]+)-[0-9]+ - (([^ ]| [^-])+) - (([^ ]| [^-])+)( - |$)",
    /* alphaana_LATE_48200_7700100_csim.c */
    [CANVAS] = "^([^ _.A-Z]+(_[^ _.0-9A-Z]+)*)(_LATE)?_([1-9][0-9]*)" CANVAS_FILE,
    /* LATE_anon_x7Kq2_7700100_csim.c */
    [CANVAS_ANONYMOUS] = "^(LATE_)?(anon_[0-9A-Za-z]{5})" CANVAS_FILE,
    /* From the eighth time on, it is a UUID. */
    [CANVAS_SUFFIX] = "(-[0-9]{1,2}|-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})(\\.[^-]*)?$",
};

/* A group that took no part is empty. */
static bool match(unsigned pattern, const char *text, cs_span groups[MOST_GROUPS]) {
    static regex_t compiled[PATTERNS];
    static bool is_compiled[PATTERNS];
    regmatch_t found[MOST_GROUPS];
    if (!is_compiled[pattern]) {
        is_compiled[pattern] = regcomp(&compiled[pattern], patterns[pattern], REG_EXTENDED) == 0;
    }
    if (!is_compiled[pattern] || regexec(&compiled[pattern], text, MOST_GROUPS, found, 0) != 0) {
        return false;
    }
    for (size_t i = 0; i < MOST_GROUPS; i++) {
        groups[i] = found[i].rm_so < 0 ? cs_span_of("")
                                       : (cs_span){text + found[i].rm_so, text + found[i].rm_eo};
    }
    return true;
}

/* The hour has no colon after it, and may have no zero before it. 0 for any other language. */
static int64_t minutes_of(cs_span when) {
    static const char *const days[] = {"%b %d, %Y ", "%d %b, %Y ", "%d %b %Y "};
    cs_string text = cs_string_of("%.*s", CS_SPAN_ARGUMENTS(when));
    for (size_t i = 0; i < CS_COUNT_OF(days); i++) {
        struct tm day = {0};
        char *rest = strptime(text.text, days[i], &day);
        long clock = rest && *rest ? strtol(rest, &rest, 10) : -1;
        bool is_afternoon = clock >= 0 && strcasecmp(rest, " PM") == 0;
        if (clock >= 0 && clock < 2400 && (!*rest || is_afternoon || !strcasecmp(rest, " AM"))) {
            long hour = *rest ? clock / 100 % 12 + (is_afternoon ? 12 : 0) : clock / 100;
            return timegm(&day) / 60 + hour * 60 + clock % 100;
        }
    }
    return 0;
}

static grade_download_name from_canvas(const char *entry, cs_span person, cs_span number,
                                       cs_span late, const cs_span *file_groups) {
    const char *file = cs_span_length(file_groups[1]) ? file_groups[1].at : file_groups[0].at;
    return (grade_download_name){GRADE_FROM_CANVAS, person, number,
                                 {entry, file},     file,   .is_late = cs_span_length(late)};
}

grade_download_name grade_read_download_name(const char *entry) {
    cs_span groups[MOST_GROUPS];
    if (match(MOODLE, entry, groups)) {
        return (grade_download_name){GRADE_FROM_MOODLE, groups[1], groups[3], groups[0],
                                     groups[0].end};
    }
    if (match(BRIGHTSPACE, entry, groups)) {
        return (grade_download_name){GRADE_FROM_BRIGHTSPACE, groups[2],     groups[1],
                                     {entry, groups[4].end}, groups[0].end, minutes_of(groups[4])};
    }
    if (match(CANVAS_ANONYMOUS, entry, groups)) {
        return from_canvas(entry, cs_span_of(""), groups[2], groups[1], &groups[3]);
    }
    if (match(CANVAS, entry, groups)) {
        return from_canvas(entry, groups[1], groups[4], groups[3], &groups[5]);
    }
    return (grade_download_name){GRADE_FROM_LECTURER};
}

cs_string grade_without_canvas_suffix(const char *name) {
    cs_span groups[MOST_GROUPS];
    return match(CANVAS_SUFFIX, name, groups) && groups[1].at > name
               ? cs_string_of("%.*s%s", (int)(groups[1].at - name), name, groups[1].end)
               : cs_string_of("%s", name);
}
