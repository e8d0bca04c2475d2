/* A texture's brightness is scaled until it averages to its colour, so that near, textured land and far, plain land
 * match. */
#include "service/voxel/textures/builtin_textures.h"

#include "service/voxel/textures/image.h"
#include "service/voxel/textures/painting.h"

static const Recipe *find_recipe(const char *name, size_t length)
{
    const Recipe *const lists[] = {land_recipes, material_recipes, fitting_recipes, plant_recipes};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (const Recipe *recipe = lists[i]; recipe->name; recipe++)
            if (strncmp(recipe->name, name, length) == 0 && recipe->name[length] == '\0') return recipe;
    return NULL;
}

static void match_brightness(Color pixels[PIXELS], Color base)
{
    double total = 0;
    int shown = 0;
    for (int i = 0; i < PIXELS; i++) {
        if (pixels[i].a == 0) continue;
        total += pixels[i].r + pixels[i].g + pixels[i].b;
        shown++;
    }
    if (total <= 0) return;
    double gain = (base.r + base.g + base.b) * shown / total;
    for (int i = 0; i < PIXELS; i++) pixels[i] = shade(pixels[i], gain);
}

/* Gives each clear pixel the colour of the nearest one that shows, so that mipmaps do not darken the edges. */
static void bleed(Color pixels[PIXELS])
{
    int queue[PIXELS], count = 0;
    bool colored[PIXELS];
    for (int i = 0; i < PIXELS; i++) {
        colored[i] = pixels[i].a > 0;
        if (colored[i]) queue[count++] = i;
    }
    for (int next = 0; next < count; next++) {
        int from = queue[next], x = from % SIDE, y = from / SIDE;
        const int beside[] = {y * SIDE + wrap(x - 1, SIDE), y * SIDE + wrap(x + 1, SIDE), y > 0 ? from - SIDE : from,
                              y < SIDE - 1 ? from + SIDE : from};
        for (size_t i = 0; i < COUNT_OF(beside); i++) {
            if (colored[beside[i]]) continue;
            colored[beside[i]] = true;
            pixels[beside[i]] = (Color){pixels[from].r, pixels[from].g, pixels[from].b, 0};
            queue[count++] = beside[i];
        }
    }
}

static uint8_t to_byte(double channel)
{
    return (uint8_t)fmin(fmax(channel + 0.5, 0), 255);
}

static void paint(const Recipe *recipe, Color base, uint8_t rgba[PIXELS][4])
{
    Color pixels[PIXELS];
    for (int i = 0; i < PIXELS; i++) pixels[i] = recipe->paint(base, recipe->block * 16U, i % SIDE, i / SIDE);
    if (!recipe->mixed) match_brightness(pixels, base);
    bleed(pixels);
    for (int i = 0; i < PIXELS; i++) {
        Color color = pixels[i];
        memcpy(rgba[i], (uint8_t[]){to_byte(color.r), to_byte(color.g), to_byte(color.b), to_byte(color.a)}, 4);
    }
}

bool builtin_texture_png(const char *name, Buffer *png)
{
    const char *dot = name + strcspn(name, ".");
    const Recipe *recipe = find_recipe(name, (size_t)(dot - name));
    if (!recipe) return false;
    uint32_t color = recipe->block ? block_type_builtin(recipe->block).color : recipe->color;
    if (*dot) {
        if (strspn(dot + 1, "0123456789abcdef") != 6 || dot[7] != '\0') return false;
        color = (uint32_t)strtoul(dot + 1, NULL, 16);
    }
    uint8_t rgba[PIXELS][4];
    paint(recipe, rgb(color), rgba);
    image_encode_png((const uint8_t *)rgba, SIDE, SIDE, png);
    return true;
}
