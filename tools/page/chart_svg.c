/* Colours are attributes, which every program that reads SVG knows; a page restyles the classes. */
#include "page/chart_axis.h"
#include "report/sweep/results.h"

#include <math.h>

enum {
    LETTER = 7, /* the width of an average character */
    ROW = 20,
    EDGE = 8,
    LEFT = 70,
    RIGHT = 28,
    KEY = 36,
    MOST_MARKS = 32,
};

/* Series differ in colour, in dashes and in the shape of their marks. */
static const struct {
    const char *colour, *dashes, *mark;
} looks[PAGE_MOST_SERIES] = {
    {"#0b66b3", "none", "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0z"},
    {"#c2500a", "8 4", "m-4-4h8v8h-8z"},
    {"#0a7d5a", "2 4", "m0-5l5 9h-10z"},
    {"#a8388a", "10 4 2 4", "m0-6l5 6-5 6-5-6z"},
    {"#856a00", "4 4", "m0 5l5-9h-10z"},
    {"#5b4bc4", "14 4", "m-2-5h4v3h3v4h-3v3h-4v-3h-3v-4h3z"},
    {"#b3261e", "8 4 2 4 2 4", "m5 0l-9 5v-10z"},
    {"#4d5761", "2 8", "m-5 0l9 5v-10z"},
};

typedef struct {
    cs_text *out;
    const json_t *chart, *series;
    unsigned width;
    double top; /* of what is drawn next */
    double height;
    page_axis_range x, y;
} canvas;

static bool starts_character(char byte) {
    return (byte & 0xc0) != 0x80;
}

static size_t count_characters(const char *text) {
    size_t count = 0;
    for (; *text; text++) {
        count += starts_character(*text);
    }
    return count;
}

/* Writes at most `room` characters, and returns the rest. XML has no control codes, nor U+FFFE. */
static const char *write_escaped(cs_text *out, const char *text, size_t room) {
    for (; *text && (!starts_character(*text) || room--); text++) {
        if (strchr("<>&\"'", *text)) {
            cs_text_printf(out, "&#%d;", *text);
        } else if (!strncmp(text, "\xef\xbf\xbe", 3) || !strncmp(text, "\xef\xbf\xbf", 3)) {
            cs_text_add(out, "?");
            text += 2;
        } else {
            cs_text_append(out, (unsigned char)*text < ' ' ? "?" : text, 1);
        }
    }
    return text;
}

static void open_text(canvas *on, double x, double y, const char *attributes) {
    cs_text_printf(on->out, "<text x=\"%.1f\" y=\"%.1f\" fill=\"#1c2128\"%s>", x, y, attributes);
}

static void write_text(canvas *on, double x, double y, const char *attributes, const char *text) {
    open_text(on, x, y, attributes);
    write_escaped(on->out, text, SIZE_MAX);
    cs_text_add(on->out, "</text>\n");
}

/* Takes as many rows as the text needs, and breaks them at spaces where it can. */
static void write_rows(canvas *on, double x, const char *attributes, const char *text) {
    size_t room = (size_t)((on->width - x - EDGE) / (LETTER + (*attributes ? 2.5 : 0)));
    while (*text) {
        size_t length = room;
        while (count_characters(text) > room && length && text[length] != ' ') {
            length--;
        }
        on->top += ROW;
        open_text(on, x, on->top - 5, attributes);
        text = write_escaped(on->out, text, length ? length : room);
        text += *text == ' ';
        cs_text_add(on->out, "</text>\n");
    }
}

static const json_t *points_of(const canvas *on, size_t series) {
    return json_object_get(json_array_get(on->series, series), "points");
}

static const char *name_of(const canvas *on, size_t series) {
    return cs_string_at(json_array_get(on->series, series), "name");
}

static double number_at(const json_t *point, size_t index) {
    return json_number_value(json_array_get(point, index));
}

static const char *words_at(const json_t *point, size_t index) {
    return json_string_value(json_array_get(point, 2 + index));
}

static page_axis_range measure(const canvas *on, size_t coordinate, unsigned steps) {
    double least = INFINITY;
    double most = 0;
    for (size_t series = 0; series < json_array_size(on->series); series++) {
        for (size_t i = 0; i < json_array_size(points_of(on, series)); i++) {
            double value = number_at(json_array_get(points_of(on, series), i), coordinate);
            least = fmin(least, value);
            most = fmax(most, value);
        }
    }
    page_scale scale = (page_scale)cs_count_at(on->chart, coordinate ? "y_scale" : "x_scale");
    page_axis_range range = page_range_of(scale, most > 0 ? least : 1, most > 0 ? most : 1, steps);
    if (coordinate == 0 && scale == PAGE_LINEAR && most > 0) {
        /* Such an x counts things, and ends where they do. */
        range.step = fmax(range.step, 1);
        range.high = most;
    }
    return range;
}

static double place_x(const canvas *on, double value) {
    return LEFT + page_place_on(&on->x, value) * (on->width - LEFT - RIGHT);
}

static double place_y(const canvas *on, double value) {
    return on->top + (1 - page_place_on(&on->y, value)) * on->height;
}

static void open_line(canvas *on, size_t series) {
    cs_text_printf(on->out,
                   "<path class=\"line s%zu\" fill=\"none\" stroke=\"%s\" stroke-width=\"2\" "
                   "stroke-linejoin=\"round\" stroke-dasharray=\"%s\" d=\"",
                   series, looks[series].colour, looks[series].dashes);
}

static void open_mark(canvas *on, size_t series, double x, double y, bool hidden) {
    cs_text_printf(on->out, "<path class=\"mark s%zu\" fill=\"%s\"%s d=\"M%.1f %.1f%s\">", series,
                   looks[series].colour, hidden ? " fill-opacity=\"0\"" : "", x, y,
                   looks[series].mark);
}

static void write_tip(canvas *on, size_t series, const json_t *point) {
    const char *name = name_of(on, series);
    const char *parts[] = {name, *name ? ", " : "", words_at(point, 0), ": ", words_at(point, 1)};
    cs_text_add(on->out, "<title>");
    for (size_t i = 0; i < CS_COUNT_OF(parts); i++) {
        write_escaped(on->out, parts[i], SIZE_MAX);
    }
    cs_text_add(on->out, "</title></path>\n");
}

static void draw_series(canvas *on, size_t series) {
    const json_t *points = points_of(on, series);
    size_t count = json_array_size(points);
    open_line(on, series);
    for (size_t i = 0; i < count; i++) {
        const json_t *point = json_array_get(points, i);
        cs_text_printf(on->out, "%c%.1f %.1f", i ? 'L' : 'M', place_x(on, number_at(point, 0)),
                       place_y(on, number_at(point, 1)));
    }
    cs_text_add(on->out, "\"/>\n");
    for (size_t i = 0; i < count; i++) {
        const json_t *point = json_array_get(points, i);
        open_mark(on, series, place_x(on, number_at(point, 0)), place_y(on, number_at(point, 1)),
                  count > MOST_MARKS && (json_array_size(on->series) == 1 || i % (count / 8)));
        write_tip(on, series, point);
    }
}

static void draw_grid(canvas *on) {
    static const char rule[] = "<path class=\"rule\" stroke=\"#d5dae0\" d=\"M%.1f %.1f%c%.1f\"/>\n";
    for (unsigned i = 0; i < page_tick_count(&on->y); i++) {
        double value = page_tick(&on->y, i);
        double y = place_y(on, value);
        cs_text_printf(on->out, rule, (double)LEFT, y, 'H', (double)(on->width - RIGHT));
        write_text(on, LEFT - 6, y + 4, " text-anchor=\"end\"",
                   page_show_tick(on->y.scale, value).text);
    }
    for (unsigned i = 0; i < page_tick_count(&on->x); i++) {
        double value = page_tick(&on->x, i);
        double x = place_x(on, value);
        cs_text_printf(on->out, rule, x, on->top, 'V', on->top + on->height + 4);
        write_text(on, x, on->top + on->height + 18, " text-anchor=\"middle\"",
                   page_show_tick(on->x.scale, value).text);
    }
}

static void draw_legend(canvas *on) {
    double x = EDGE;
    for (size_t series = 0; series < json_array_size(on->series); series++) {
        const char *name = name_of(on, series);
        double width = KEY + LETTER * (double)count_characters(name) + 14;
        if (!*name) {
            continue;
        }
        if (x > EDGE && x + width <= on->width) {
            on->top -= ROW;
        } else {
            x = EDGE;
        }
        if (json_array_size(points_of(on, series)) > 1) {
            open_line(on, series);
            cs_text_printf(on->out, "M%.1f %.1fh30\"/>", x, on->top + 10);
        }
        open_mark(on, series, x + 15, on->top + 10, false);
        cs_text_add(on->out, "</path>");
        write_rows(on, x + KEY, "", name);
        x += width;
    }
}

static void draw_lines(canvas *on) {
    on->top += 12;
    on->height = on->width < PAGE_WIDE ? 190 : 250;
    on->x = measure(on, 0, (on->width - LEFT - RIGHT) / 58);
    on->y = measure(on, 1, 6);
    draw_grid(on);
    for (size_t series = 0; series < json_array_size(on->series); series++) {
        draw_series(on, series);
    }
    on->top += on->height + 2 * ROW;
    cs_string label = cs_string_of("%s%s", cs_string_at(on->chart, "x"),
                                   page_is_logarithmic(on->x.scale) ? " (log scale)" : "");
    write_text(on, (on->width + LEFT - RIGHT) / 2.0, on->top - 2, " text-anchor=\"middle\"",
               label.text);
    on->top += 6;
    draw_legend(on);
}

/* A bar has its name beside it if every name is short, and else above it. */
static void draw_bars(canvas *on) {
    size_t longest[2] = {0};
    on->y = measure(on, 1, 50);
    for (size_t series = 0; series < json_array_size(on->series); series++) {
        for (size_t i = 0; i < 2 * json_array_size(points_of(on, series)); i++) {
            size_t length =
                count_characters(words_at(json_array_get(points_of(on, series), i / 2), i % 2));
            longest[i % 2] = length > longest[i % 2] ? length : longest[i % 2];
        }
    }
    bool beside = LETTER * longest[0] < on->width / 3;
    double left = EDGE + (beside ? LETTER * (double)longest[0] + 2 * EDGE : 0);
    double room = fmax(on->width - left - LETTER * (double)longest[1] - 2 * EDGE, LEFT);
    for (size_t series = 0; series < json_array_size(on->series); series++) {
        on->top += EDGE;
        write_rows(on, EDGE, " font-weight=\"bold\"", name_of(on, series));
        for (size_t i = 0; i < json_array_size(points_of(on, series)); i++) {
            const json_t *point = json_array_get(points_of(on, series), i);
            double length = room * page_place_on(&on->y, number_at(point, 1));
            if (beside) {
                write_text(on, left - EDGE, on->top + 15, " text-anchor=\"end\"",
                           words_at(point, 0));
            } else {
                write_rows(on, EDGE, "", words_at(point, 0));
            }
            cs_text_printf(on->out,
                           "<path class=\"bar s%zu\" fill=\"%s\" d=\"M%.1f %.1fh%.1fv15H%.1fz\">",
                           series, looks[series].colour, left, on->top + 3, length, left);
            write_tip(on, series, point);
            write_text(on, left + length + 6, on->top + 15, "", words_at(point, 1));
            on->top += ROW;
        }
    }
}

void page_draw_charts(const json_t *charts, unsigned width, cs_text *out) {
    cs_auto_text body = {0};
    canvas on = {.out = &body, .width = width};
    for (size_t i = 0; i < json_array_size(charts); i++) {
        on.chart = json_array_get(charts, i);
        on.series = json_object_get(on.chart, "series");
        on.top += i ? ROW : EDGE;
        write_rows(&on, EDGE, " font-weight=\"bold\" font-size=\"15\"",
                   cs_string_at(on.chart, "title"));
        write_rows(&on, EDGE, "", cs_string_at(on.chart, "y"));
        (cs_count_at(on.chart, "x_scale") == PAGE_NAMES ? draw_bars : draw_lines)(&on);
    }
    double height = on.top + EDGE;
    cs_text_printf(out,
                   "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%u\" height=\"%.0f\" "
                   "viewBox=\"0 0 %u %.0f\" font-family=\"Helvetica, Arial, sans-serif\" "
                   "font-size=\"13\" role=\"img\" aria-label=\"",
                   width, height, width, height);
    write_escaped(out, cs_string_at(json_array_get(charts, 0), "title"), SIZE_MAX);
    cs_text_printf(out,
                   "\">\n<rect class=\"paper\" width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
                   "%s</svg>\n",
                   cs_text_string(&body));
    out->failed |= body.failed;
}
