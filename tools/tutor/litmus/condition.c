#include "tutor/litmus/condition.h"

#include "tutor/litmus/expression.h"
#include "tutor/litmus/x86.h"

#include <strings.h>

/* By name, or by number: 1 is P1. LITMUS_NONE if no thread is named here. */
static int read_thread(litmus_builder *build) {
    litmus_cursor *in = &build->in;
    if (!litmus_is(litmus_peek(in, 1), ":")) {
        return LITMUS_NONE;
    }
    const litmus_token *token = litmus_next(in);
    litmus_next(in);
    for (int thread = 0; thread < build->program->thread_count; thread++) {
        const char *name = build->program->threads[thread].name;
        name += token->class == LITMUS_NUMBER ? strcspn(name, "0123456789") : 0;
        if (strcasecmp(name, litmus_word(token).text) == 0) {
            return thread;
        }
    }
    litmus_fail(in, token->line, "the program has no thread %s", litmus_word(token).text);
    return 0;
}

/* A print is known by its argument, as in "print x+1", or "print x (2)" for a thread's second. */
static cs_string read_print_name(litmus_cursor *in) {
    cs_auto_text argument = {0};
    size_t first = in->at;
    while (!litmus_at_end(in) && !litmus_sees(in, "= == != < <= > >= , ; && || and or") &&
           !(litmus_sees(in, ")") && in->at > first &&
             !litmus_is(&in->tokens.items[in->at - 2], "("))) {
        litmus_next(in);
    }
    litmus_quote(in, first, &argument);
    return cs_string_of("print %s", cs_text_string(&argument));
}

static int find_in_course(litmus_builder *build, const char *name, int thread, unsigned line) {
    const litmus_program *program = build->program;
    int found = LITMUS_NONE;
    for (int each = 0; each < program->thread_count; each++) {
        int own = thread == LITMUS_NONE || thread == each ? litmus_find(program, name, each)
                                                          : LITMUS_NONE;
        if (own != LITMUS_NONE && found != LITMUS_NONE) {
            litmus_fail(&build->in, line, "several threads have %s; say which, as in %s",
                        cs_excerpt_string(name).text, litmus_label(program, own).text);
        }
        found = own == LITMUS_NONE ? found : own;
    }
    return found == LITMUS_NONE && thread == LITMUS_NONE ? litmus_find(program, name, LITMUS_NONE)
                                                         : found;
}

static bool is_printed(const litmus_program *program, const char *name) {
    bool found = false;
    for (int thread = 0; thread < program->thread_count; thread++) {
        found |= litmus_find(program, cs_string_of("print %s", name).text, thread) != LITMUS_NONE;
    }
    return found;
}

int litmus_read_final_name(litmus_builder *build) {
    litmus_cursor *in = &build->in;
    const litmus_program *program = build->program;
    unsigned line = litmus_peek(in, 0)->line;
    int thread = read_thread(build);
    if (thread != LITMUS_NONE && program->notation != LITMUS_COURSE) {
        return litmus_read_x86_register(build, thread);
    }
    bool is_bracketed = litmus_take(in, "[");
    bool is_print = !is_bracketed && program->notation == LITMUS_COURSE && litmus_take(in, "print");
    cs_string name = is_print ? read_print_name(in) : litmus_read_name(in);
    if (is_bracketed) {
        litmus_need(in, "]");
    }
    int found = is_bracketed || program->notation != LITMUS_COURSE
                    ? litmus_find(program, name.text, LITMUS_NONE)
                    : find_in_course(build, name.text, thread, line);
    if (found == LITMUS_NONE) {
        litmus_fail(in, line, "the program has no '%s'", cs_excerpt_string(name.text).text);
        return 0;
    }
    if (!is_bracketed && program->variables[found].kind == LITMUS_LOCATION &&
        is_printed(program, name.text)) {
        litmus_fail(in, line, "write 'print %s' for what is printed, or [%s] for its final value",
                    name.text, name.text);
    }
    return found;
}

static int read_operand(litmus_builder *build) {
    if (litmus_sees(&build->in, "yes no")) {
        return litmus_constant(build, litmus_is(litmus_next(&build->in), "yes"));
    }
    if (litmus_take(&build->in, "-")) {
        return litmus_constant(build, LITMUS_UNPRINTED);
    }
    return litmus_final_value(build, litmus_read_final_name(build));
}

/* A 32-bit value is kept with its sign, so it could never equal a larger constant. */
static void check_range(litmus_builder *build, const litmus_node *node, unsigned line) {
    const litmus_program *program = build->program;
    const litmus_node *left = &program->nodes[node->left];
    const litmus_node *right = &program->nodes[node->right];
    if (node->op >= LITMUS_EQUAL && left->op == LITMUS_VARIABLE && right->op == LITMUS_CONSTANT) {
        litmus_check_x86_range(build, (int)left->value, right->value, line);
    }
}

int litmus_read_condition(litmus_builder *build, bool is_shown) {
    litmus_program *program = build->program;
    unsigned line = litmus_peek(&build->in, 0)->line;
    int first = program->node_count;
    int root = litmus_read_expression((litmus_grammar){build, read_operand, .is_code = false});
    for (int i = first; !build->in.failed && i < program->node_count; i++) {
        const litmus_node *node = &program->nodes[i];
        const litmus_variable *named =
            node->op == LITMUS_VARIABLE ? &program->variables[node->value] : NULL;
        if (named && is_shown && (named->is_written || program->notation != LITMUS_COURSE)) {
            litmus_add_column(build, (int)node->value);
        }
        check_range(build, node, line);
    }
    return root;
}

/* Registers go by their numbers, and the others as they came. */
static bool comes_before(const litmus_variable *one, const litmus_variable *other) {
    return one->kind != other->kind
               ? one->kind < other->kind
               : one->kind == LITMUS_REGISTER &&
                     strtoull(one->name + 1, NULL, 10) < strtoull(other->name + 1, NULL, 10);
}

static void add_written(litmus_builder *build, litmus_kind first, litmus_kind last) {
    litmus_program *program = build->program;
    for (int i = 0; i < program->variable_count; i++) {
        const litmus_variable *own = &program->variables[i];
        if (own->kind < first || own->kind > last || !own->is_written || own->is_hidden) {
            continue;
        }
        litmus_add_column(build, i);
        for (int at = program->column_count - 1;
             !build->in.failed && at > 0 &&
             comes_before(own, &program->variables[program->columns[at - 1]]);
             at--) {
            program->columns[at] = program->columns[at - 1];
            program->columns[at - 1] = i;
        }
    }
}

bool litmus_choose_columns(litmus_program *program, const char *list, const char *origin,
                           cs_error *error) {
    litmus_builder build = litmus_builder_new(program, list ? origin : program->path, error);
    litmus_lex(&build.in, list ? list : "", false);
    while (!litmus_at_end(&build.in)) {
        litmus_add_column(&build, litmus_read_final_name(&build));
        litmus_skip(&build.in, ", ;");
    }
    if (program->column_count == 0) {
        add_written(&build, LITMUS_REGISTER, LITMUS_MESSAGE);
    }
    if (program->column_count == 0) {
        add_written(&build, LITMUS_LOCATION, LITMUS_LOCAL);
    }
    if (program->column_count == 0) {
        litmus_fail(&build.in, 0, "the program sets nothing, so it has no outcome to show");
    }
    return litmus_builder_end(&build);
}

static int both(litmus_builder *build, int all, int next) {
    return all == LITMUS_NONE ? next : litmus_operation(build, LITMUS_AND, all, next);
}

static bool sees_values(const litmus_cursor *in) {
    size_t ahead = 0;
    while (litmus_peek(in, ahead)->class == LITMUS_NUMBER ||
           litmus_is(litmus_peek(in, ahead), "( ) , - yes no")) {
        ahead++;
    }
    return ahead && litmus_peek(in, ahead)->class == LITMUS_END;
}

static bool sees_names(const litmus_cursor *in) {
    size_t ahead = 0;
    while (litmus_peek(in, ahead)->class != LITMUS_END &&
           !litmus_is(litmus_peek(in, ahead), ", ) = ==")) {
        ahead++;
    }
    return litmus_sees(in, "(") && litmus_is(litmus_peek(in, ahead), ",");
}

/* "(r1, r2) = (0, 1)", or the values alone for the columns in their order. */
static int read_tuple(litmus_builder *build) {
    litmus_cursor *in = &build->in;
    litmus_program *program = build->program;
    int names[LITMUS_MOST_COLUMNS];
    int count = 0;
    int all = LITMUS_NONE;
    if (sees_values(in)) {
        count = program->column_count;
        memcpy(names, program->columns, sizeof names);
    } else {
        while (count < LITMUS_MOST_COLUMNS && litmus_take(in, count ? "," : "(")) {
            names[count] = litmus_read_final_name(build);
            litmus_add_column(build, names[count++]);
        }
        litmus_need(in, ")");
        litmus_need(in, litmus_sees(in, "==") ? "==" : "=");
    }
    bool has_brackets = litmus_take(in, "(");
    for (int i = 0; i < count && !in->failed; i++) {
        if (litmus_at_end(in) || litmus_sees(in, ")")) {
            litmus_fail(in, 0, "a value for %s is missing", litmus_label(program, names[i]).text);
        }
        bool is_word = litmus_sees(in, "yes no -") && litmus_peek(in, 1)->class != LITMUS_NUMBER;
        int value =
            is_word ? read_operand(build) : litmus_constant(build, litmus_take_constant(in));
        all =
            both(build, all,
                 litmus_operation(build, LITMUS_EQUAL, litmus_final_value(build, names[i]), value));
        cs_text_printf(&program->asked, "%s%s=%s", i ? ", " : "",
                       litmus_label(program, names[i]).text,
                       litmus_show_value(program, names[i], program->nodes[value].value).text);
        litmus_take(in, ",");
    }
    if (has_brackets) {
        litmus_need(in, ")");
    }
    return all;
}

static int read_comparisons(litmus_builder *build) {
    litmus_cursor *in = &build->in;
    const litmus_program *program = build->program;
    int all = LITMUS_NONE;
    do {
        int part = litmus_read_condition(build, true);
        const litmus_node *root = &program->nodes[part];
        if (root->op < LITMUS_EQUAL && (root->op != LITMUS_VARIABLE ||
                                        program->variables[root->value].kind != LITMUS_MESSAGE)) {
            litmus_fail(in, 0, "each part must be a comparison, as in r1=0, r2=1");
        }
        all = both(build, all, part);
    } while (litmus_take(in, ", ;") && !litmus_at_end(in));
    litmus_quote(in, 0, &build->program->asked);
    return all;
}

bool litmus_ask_outcome(litmus_program *program, const char *text, const char *origin,
                        cs_error *error) {
    litmus_builder build = litmus_builder_new(program, origin, error);
    litmus_cursor *in = &build.in;
    litmus_lex(in, text, false);
    cs_text_truncate(&program->asked, 0);
    program->claim = LITMUS_EXISTS;
    if (litmus_peek(in, 1)->class == LITMUS_END && litmus_take(in, "hang")) {
        program->condition = LITMUS_NONE;
        cs_text_add(&program->asked, "a hang");
    } else {
        program->condition =
            sees_values(in) || sees_names(in) ? read_tuple(&build) : read_comparisons(&build);
    }
    litmus_skip(in, "\n");
    if (!litmus_at_end(in)) {
        litmus_expected(in, "the end of the outcome");
    }
    if (program->asked.failed) {
        litmus_fail_for_memory(in);
    }
    return litmus_builder_end(&build);
}
