/* The findings, as a student reads them. */
#include "findings/findings.h"

void cs_findings_text(const json_t *findings, size_t most, const char *indent, cs_text *out) {
    size_t count = json_array_size(findings);
    if (count == 0) {
        cs_text_add(out,
                    "No findings: none of the faults that cachesim knows costs enough to mend.\n");
    }
    for (size_t i = 0; i < cs_min(count, most); i++) {
        const json_t *finding = json_array_get(findings, i);
        cs_text_printf(out, "%s%zu. %s: %s\n%s%s\n", i ? "\n" : "", i + 1,
                       cs_string_at(finding, "title"), cs_string_at(finding, "cost"), indent,
                       cs_string_at(finding, "text"));
        if (*cs_string_at(finding, "how")) {
            cs_text_printf(out, "%s%s\n", indent, cs_string_at(finding, "how"));
        }
    }
    for (size_t i = most; i < count; i++) {
        const json_t *finding = json_array_get(findings, i);
        if (i > most && i + 1 < count) {
            cs_text_printf(out, "and %zu more findings\n", count - i);
            break;
        }
        cs_text_printf(out, "%s%zu. %s: `%s`\n", i == most ? "\n" : "", i + 1,
                       cs_string_at(finding, "title"), cs_string_at(finding, "variable"));
    }
}

void cs_blind_spots_text(const json_t *run, cs_text *out) {
    CS_EACH (sentence, json_object_get(run, "findings_leave_out")) {
        cs_text_printf(out, "%s\n", json_string_value(sentence));
    }
}
