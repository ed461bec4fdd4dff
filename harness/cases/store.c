#include "harness/cases/store.h"

#include "harness/base/output.h"

#include <errno.h>
#include <hdf5.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    CHUNK = 1 << 16 /* Elements. */
};

static const int64_t most_index_bytes = 32 << 20, most_chunk_bytes = 256 << 20;
static const int64_t most_index_values = 2000000; /* Parsed, one can take over 200 bytes. */
static const int64_t most_array_bytes = INT64_C(16) << 30;
static const char *const array_names[] = {
    [1] = "bits8", [2] = "bits16", [4] = "bits32", [8] = "bits64"};

typedef struct {
    const char *name;
    hid_t dataset;
    int width;
    int64_t count;
} array;

struct store {
    const char *path;
    hid_t file;
    json_t *index;
    array by_width[9];
};

static hid_t native_type(int width)
{
    return width == 1   ? H5T_NATIVE_UINT8
           : width == 2 ? H5T_NATIVE_UINT16
           : width == 4 ? H5T_NATIVE_UINT32
                        : H5T_NATIVE_UINT64;
}

/* Reading a dataset can reach into other files, or unpack far more than was asked for. */
static void check_storage(const store *s, const array *a)
{
    hid_t creation = H5Dget_create_plist(a->dataset);
    H5D_layout_t layout = H5Pget_layout(creation);
    hsize_t chunk = 0;
    if (layout == H5D_VIRTUAL || H5Pget_external_count(creation) != 0)
        die("%s: the data of \"%s\" is in another file", s->path, a->name);
    if (layout == H5D_CHUNKED &&
        (H5Pget_chunk(creation, 1, &chunk) != 1 || chunk > (hsize_t)(most_chunk_bytes / a->width)))
        die("%s: \"%s\" has chunks of more than %d MiB", s->path, a->name,
            (int)(most_chunk_bytes >> 20));
    if (a->count > 0 && H5Dget_storage_size(a->dataset) == 0)
        die("%s: \"%s\" claims %lld elements but holds none", s->path, a->name,
            (long long)a->count);
    H5Pclose(creation);
}

static array open_array(const store *s, const char *name, int width, int64_t most_bytes)
{
    H5L_info_t link;
    if (H5Lget_info(s->file, name, &link, H5P_DEFAULT) < 0)
        die("%s: there is no dataset \"%s\"", s->path, name);
    if (link.type != H5L_TYPE_HARD)
        die("%s: \"%s\" is a link, but must be a dataset in this file", s->path, name);

    hid_t access = H5Pcreate(H5P_DATASET_ACCESS);
    H5Pset_chunk_cache(access, 1, (size_t)most_chunk_bytes / 4, 1); /* Reads go in order. */
    array a = {name, H5Dopen2(s->file, name, access), width, 0};
    hid_t type = H5Dget_type(a.dataset), space = H5Dget_space(a.dataset);
    hsize_t count;
    if (H5Tget_class(type) != H5T_INTEGER || H5Tget_sign(type) != H5T_SGN_NONE ||
        H5Tget_size(type) != (size_t)width || H5Tget_precision(type) != 8 * (size_t)width ||
        H5Tget_offset(type) != 0 || H5Sget_simple_extent_ndims(space) != 1 ||
        H5Sget_simple_extent_dims(space, &count, NULL) != 1)
        die("%s: \"%s\" must be a dataset of uint%d with one dimension", s->path, name, 8 * width);
    if (count > (hsize_t)(most_bytes / width))
        die("%s: \"%s\" claims %llu elements, past the limit of %lld MiB", s->path, name,
            (unsigned long long)count, (long long)(most_bytes >> 20));
    a.count = (int64_t)count;
    check_storage(s, &a);
    H5Sclose(space);
    H5Tclose(type);
    H5Pclose(access);
    return a;
}

static void read_range(const store *s, const array *a, int64_t start, int64_t count, void *into)
{
    if (count == 0)
        return;
    hsize_t first = (hsize_t)start, length = (hsize_t)count;
    hid_t in_file = H5Dget_space(a->dataset), in_memory = H5Screate_simple(1, &length, NULL);
    if (H5Sselect_hyperslab(in_file, H5S_SELECT_SET, &first, NULL, &length, NULL) < 0 ||
        H5Dread(a->dataset, native_type(a->width), in_memory, in_file, H5P_DEFAULT, into) < 0)
        die("%s: cannot read \"%s\": it is damaged, or needs a filter other than gzip", s->path,
            a->name);
    H5Sclose(in_memory);
    H5Sclose(in_file);
}

/* An upper bound: every value but the outermost follows one of these. */
static int64_t count_values(const char *text, int64_t size)
{
    int64_t count = 0;
    for (int64_t i = 0; i < size; i++)
        count += text[i] == ',' || text[i] == '[' || text[i] == '{';
    return count;
}

static json_t *parse_index(const store *s, const char *text, size_t size, const char *format,
                           int newest_version)
{
    if (count_values(text, (int64_t)size) > most_index_values)
        die("%s: the index has more than %lld values", s->path, (long long)most_index_values);
    json_error_t error;
    json_t *index = json_loadb(text, size, JSON_REJECT_DUPLICATES, &error);
    if (!index)
        die("%s: the index is not JSON: %s, at byte %d", s->path, error.text, error.position);
    if (!equal(text_at(index, "format"), format))
        die("%s: its format is \"%s\", not \"%s\"", s->path, text_at(index, "format"), format);
    if (integer_at(index, "version") < 1 || integer_at(index, "version") > newest_version)
        die("%s: it has format version %lld, but this opconform reads up to version %d", s->path,
            (long long)integer_at(index, "version"), newest_version);
    return index;
}

static void start_hdf5(void)
{
    H5dont_atexit(); /* Its own clean-up can complain, or crash, after a damaged file. */
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    H5PLset_loading_state(0);
}

store *store_open_unparsed(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        die("cannot read %s: %s", path, strerror(errno));
    start_hdf5();
    store s = {.path = path};
    s.file = S_ISREG(status.st_mode) ? H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT) : -1;
    if (s.file < 0)
        die("%s: it is not an HDF5 file, is cut short, or is still being written", path);
    s.by_width[INDEX_TEXT] = open_array(&s, "index", 1, most_index_bytes);
    for (int width = 1; width <= 8; width *= 2)
        s.by_width[width] = open_array(&s, array_names[width], width, most_array_bytes);
    return memcpy(allocate(1, sizeof s), &s, sizeof s);
}

store *store_open(const char *path, const char *format, int newest_version)
{
    store *s = store_open_unparsed(path);
    size_t size = (size_t)store_count(s, INDEX_TEXT);
    char *text = allocate(size, 1);
    store_read(s, INDEX_TEXT, 0, (int64_t)size, text);
    s->index = parse_index(s, text, size, format, newest_version);
    free(text);
    return s;
}

void store_close(store *s)
{
    H5Dclose(s->by_width[INDEX_TEXT].dataset);
    for (int width = 1; width <= 8; width *= 2)
        H5Dclose(s->by_width[width].dataset);
    H5Fclose(s->file);
    json_decref(s->index);
    free(s);
}

json_t *store_index(const store *s)
{
    return s->index;
}

int64_t store_count(const store *s, int width)
{
    return s->by_width[width].count;
}

void store_read(const store *s, int width, int64_t start, int64_t count, void *into)
{
    read_range(s, &s->by_width[width], start, count, into);
}

static bool write_array(hid_t file, const char *name, int width, const void *data, int64_t count)
{
    hid_t space = H5Screate_simple(1, &(hsize_t){(hsize_t)count}, NULL);
    hid_t type = native_type(width);
    hid_t packing = H5Pcreate(H5P_DATASET_CREATE);
    if (count >= CHUNK) {
        H5Pset_chunk(packing, 1, &(hsize_t){CHUNK});
        H5Pset_shuffle(packing);
        H5Pset_deflate(packing, 1);
    }
    hid_t dataset = H5Dcreate2(file, name, type, space, H5P_DEFAULT, packing, H5P_DEFAULT);
    H5Pclose(packing);
    bool written = count == 0 || H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data) >= 0;
    H5Sclose(space);
    return H5Dclose(dataset) >= 0 && written;
}

void store_write(const char *path, const json_t *index, const pools *patterns)
{
    /* Built in memory, so that it reaches the disk the way every other output does. */
    start_hdf5();
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_core(access, 1 << 16, false);
    hid_t file = H5Fcreate("in memory", H5F_ACC_TRUNC, H5P_DEFAULT, access);
    char *text = json_dumps(index, JSON_COMPACT);
    bool built = text && write_array(file, "index", 1, text, (int64_t)strlen(text));
    for (int width = 1; width <= 8; width *= 2)
        built &= write_array(file, array_names[width], width, patterns->by_width[width].data,
                             patterns->by_width[width].count);
    ssize_t size =
        built && H5Fflush(file, H5F_SCOPE_LOCAL) >= 0 ? H5Fget_file_image(file, NULL, 0) : -1;
    if (size < 0)
        die("cannot build %s", path);
    void *image = allocate((size_t)size, 1);
    H5Fget_file_image(file, image, (size_t)size);

    output_file *out = output_open(path);
    fwrite(image, 1, (size_t)size, out->stream);
    output_commit(out);
    free(image);
    free(text);
    H5Fclose(file);
    H5Pclose(access);
}
