#include "page/chart.h"

static json_t *append(json_t *array, json_t *value) {
    return json_array_append_new(array, value) == 0 ? value : NULL;
}

json_t *page_add_chart(json_t *charts, const char *name, const char *title, page_axis x,
                       page_axis y) {
    return append(charts,
                  json_pack("{ss so so so si si s[]}", "name", name, "title", cs_json_string(title),
                            "x", cs_json_string(x.label), "y", cs_json_string(y.label), "x_scale",
                            x.scale, "y_scale", y.scale, "series"));
}

json_t *page_add_series(json_t *chart, const char *name) {
    return append(json_object_get(chart, "series"),
                  json_pack("{so s[]}", "name", cs_json_string(name), "points"));
}

json_t *page_add_point(json_t *series, double x, double y, const char *x_text, const char *y_text) {
    return append(json_object_get(series, "points"),
                  json_pack("[ffoo]", x, y, cs_json_string(x_text), cs_json_string(y_text)));
}

bool page_thin_chart(json_t *chart) {
    const json_t *all = json_object_get(chart, "series");
    bool thinned = false;
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(all); i++) {
        const json_t *points = json_object_get(json_array_get(all, i), "points");
        size_t count = json_array_size(points);
        if (count > PAGE_MOST_POINTS) {
            json_t *kept = json_array();
            for (size_t n = 0; n < PAGE_MOST_POINTS; n++) {
                size_t at = n * (count - 1) / (PAGE_MOST_POINTS - 1);
                cs_json_add(&kept, json_incref(json_array_get(points, at)));
            }
            ok = json_object_set_new(json_array_get(all, i), "points", kept) == 0;
            thinned = true;
        }
    }
    if (ok && thinned) {
        const char *title = json_string_value(json_object_get(chart, "title"));
        json_t *longer = json_sprintf("%s (a sample of %d points)", title, PAGE_MOST_POINTS);
        ok = json_object_set_new(chart, "title", longer) == 0;
    }
    return ok;
}
