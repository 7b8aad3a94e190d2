#include "grade/platforms/identity.h"

#include "grade/platforms/results.h"

static void ask_gradescope(const char *submission, cs_words *identities) {
    json_auto_t *all =
        json_load_file(grade_join(submission, "../submission_metadata.json").text, 0, NULL);
    const json_t *user = json_array_get(json_object_get(all, "users"), 0);
    const char *email = json_string_value(json_object_get(user, "email"));
    if (email) {
        cs_words_add(identities, email);
        cs_words_printf(identities, "%.*s", (int)strcspn(email, "@"), email);
        CS_WORDS_ADD(identities, json_string_value(json_object_get(user, "sid")));
    }
}

bool grade_identify(int platform, const grade_assignment *assignment, grade_submission *submission,
                    cs_error *error) {
    (void)assignment;
    if (platform == GRADE_GRADESCOPE && !submission->identities.count) {
        ask_gradescope(submission->path, &submission->identities);
    }
    return !submission->identities.failed || CS_OUT_OF_MEMORY(error);
}
