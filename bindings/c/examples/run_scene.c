// Steps a scene file and prints its hash, as `jostle run` does: run_scene FILE STEPS
#include <inttypes.h>
#include <jostle.h>
#include <stdio.h>
#include <stdlib.h>

// The whole file as a string to free, or NULL.
static char *read_file(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file) return NULL;
    long size = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    char *text = size < 0 ? NULL : calloc((size_t)size + 1, 1);
    rewind(file);
    if (text && fread(text, 1, (size_t)size, file) != (size_t)size) {
        free(text);
        text = NULL;
    }
    fclose(file);
    return text;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: run_scene FILE STEPS\n", stderr);
        return 2;
    }
    char *json = read_file(argv[1]);
    if (!json) {
        perror(argv[1]);
        return 1;
    }

    JostleWorld *world;
    JostleStatus status = jostle_world_from_json(json, &world);
    free(json);
    for (long left = atol(argv[2]); left > 0 && status == JOSTLE_OK; left--) status = jostle_world_step(world);

    uint64_t hash = 0;
    if (status == JOSTLE_OK) status = jostle_world_hash(world, &hash);
    jostle_world_free(world);
    if (status != JOSTLE_OK) {
        fprintf(stderr, "%s\n", jostle_error_message());
        return 1;
    }
    printf("%016" PRIx64 "\n", hash);
    return 0;
}
