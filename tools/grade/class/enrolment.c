#include "grade/class/enrolment.h"

#include "grade/class/owners.h"
#include "grade/submission/file_names.h"

#include <stdio.h>
#include <strings.h>

/* So that a hand-in never takes the place of one with a better right to it. */
typedef enum { BY_ID, CERTAIN, LIKELY, REPORT, ROUNDS } turn;

static grade_row *find_row(const grade_gradebook *book, const char *id) {
    for (size_t i = 0; i < book->count; i++) {
        if (strcasecmp(book->rows[i].id, id) == 0) {
            return &book->rows[i];
        }
    }
    return NULL;
}

/* An id names a file of feedback, so no two rows share one. */
static grade_row *add_row(grade_gradebook *book, const char *id) {
    grade_row *row = &book->rows[book->count];
    (void)snprintf(row->id, sizeof row->id, "%.255s", id);
    for (size_t copy = 2; find_row(book, row->id); copy++) {
        (void)snprintf(row->id, sizeof row->id, "%.200s (%zu)", id, copy);
    }
    book->count++;
    return row;
}

static void enter_stranger(grade_gradebook *book, const grade_handin *handin) {
    grade_row *row = add_row(book, handin->label);
    cs_string entry = cs_excerpt_string(grade_entry_of(handin));
    row->handin = handin;
    for (size_t i = 0; i < book->roster->count; i++) {
        grade_row *namesake = &book->rows[i];
        if (grade_has_senders_name(namesake->student, handin)) {
            namesake->may_have_handed_in = true;
            grade_add_notes(&namesake->notes, cs_string_of("'%s' may be theirs", entry.text).text);
            grade_add_notes(&row->notes, cs_string_of("may be from %s", namesake->id).text);
        }
    }
    if (book->roster->count && !row->notes.length) {
        grade_add_notes(&row->notes, "not on the roster");
    }
}

static void enter(grade_gradebook *book, const grade_handin *handin, grade_owner owner,
                  turn round) {
    cs_string entry = cs_excerpt_string(grade_entry_of(handin));
    grade_row *row = find_row(book, owner.id);
    row = row ? row : add_row(book, owner.id);
    if (!row->handin) {
        row->handin = handin;
        if (strcasecmp(owner.id, handin->label) != 0) {
            grade_add_notes(
                owner.is_certain ? &row->matches : &row->notes,
                cs_string_of("'%s' was taken to be from %s", entry.text, owner.id).text);
        }
    } else if (round == REPORT) {
        grade_add_notes(&row->matches, cs_string_of("'%s' was left aside", entry.text).text);
    } else {
        cs_string note = cs_string_of("'%s' seems to be from %s too, and has a row of its own",
                                      entry.text, owner.id);
        grade_row *second = add_row(book, handin->label);
        second->handin = handin;
        second->first = row;
        grade_add_notes(&row->notes, note.text);
        grade_add_notes(&second->notes, note.text);
    }
}

static turn turn_of(const grade_handin *handin, grade_owner owner) {
    bool is_report = !handin->source && handin->parts.count == 1 &&
                     grade_is_document_name(grade_entry_of(handin));
    return !owner.id                                  ? BY_ID
           : is_report                                ? REPORT
           : strcasecmp(owner.id, handin->label) == 0 ? BY_ID
           : owner.is_certain                         ? CERTAIN
                                                      : LIKELY;
}

static grade_owner owner_of(const grade_gradebook *book, const grade_handin *handin) {
    const grade_student *named =
        handin->source ? NULL : grade_student_with_id(book->roster, handin->label);
    return named ? (grade_owner){named->id, true}
                 : grade_find_owner(book->assignment, book->roster, handin);
}

bool grade_enrol(grade_gradebook *book, const grade_handins *handins, cs_error *error) {
    const grade_roster *roster = book->roster;
    grade_owner *owners = calloc(handins->count + 1, sizeof *owners);
    book->rows = calloc(roster->count + handins->count + 1, sizeof *book->rows);
    if (!owners || !book->rows) {
        free(owners);
        return CS_OUT_OF_MEMORY(error);
    }
    for (; book->count < roster->count; book->count++) {
        grade_row *row = &book->rows[book->count];
        row->student = &roster->students[book->count];
        memcpy(row->id, row->student->id, sizeof row->student->id);
    }
    for (size_t i = 0; i < handins->count; i++) {
        owners[i] = owner_of(book, &handins->items[i]);
    }
    for (turn round = BY_ID; round < ROUNDS; round++) {
        for (size_t i = 0; i < handins->count; i++) {
            const grade_handin *handin = &handins->items[i];
            if (turn_of(handin, owners[i]) == round) {
                owners[i].id ? enter(book, handin, owners[i], round) : enter_stranger(book, handin);
            }
        }
    }
    free(owners);
    return true;
}
