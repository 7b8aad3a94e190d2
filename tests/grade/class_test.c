#include "grade/class/roster.h"
#include "harness.h"

START_TEST(rosters_as_spreadsheets_save_them) {
    static const char *const files[] = {
        "id,name\n007,Zo\xC3\xAB Ng\n",
        ("\xEF\xBB\xBF"
         "Class list;;\r\n;;\r\nFirst name;Surname;ID number\r\nZo\xC3\xAB;Ng;007\r\n;;\r\n"),
        "Email\tStudent ID\tFull Name\nz@example.edu\t\"007\"\t\"Zo\xEB Ng\""};
    for (size_t i = 0; i < CS_COUNT_OF(files); i++) {
        grade_roster roster = {0};
        cs_error error;
        REQUIRE(grade_parse_roster(files[i], strlen(files[i]), "r", &roster, &error), "%s",
                error.message);
        ck_assert_uint_eq(roster.count, 1);
        ck_assert_str_eq(roster.students->id, "007");
        ck_assert_str_eq(roster.students->name, "Zo\xC3\xAB Ng");
        grade_roster_free(&roster);
    }
}
END_TEST

SUITE(class, rosters_as_spreadsheets_save_them)
