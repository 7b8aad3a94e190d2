/* Gathering the entries of a download into one hand-in for each student. */
#pragma once

#include "grade/class/download.h"
#include "grade/class/download_names.h"
#include "grade/submission/listing.h"

typedef struct {
    CS_ARRAY(grade_part) parts;
    grade_source source;
    uint64_t key;             /* which its entries have in common */
    char label[NAME_MAX + 1]; /* its row's id, if it is no known student's */
    grade_student sender;     /* as far as the platform tells; the id is empty */
    char claim[96];           /* the id on its sheet, if that has been read */
    cs_text losses;           /* a line for each file that could not be unpacked */
    bool is_late;
} grade_handin;

/* Start it as {0}. */
typedef CS_ARRAY(grade_handin) grade_handins;

/* Free them even on failure. */
bool grade_gather_handins(const grade_download *download, const grade_assignment *assignment,
                          const grade_roster *roster, grade_handins *handins, cs_error *error);
void grade_handins_free(grade_handins *handins);

/* The name in the download of its first entry. */
static inline const char *grade_entry_of(const grade_handin *handin) {
    return cs_base_name(handin->parts.items->path);
}
