#include "plugin/flags.h"
#include "util/files.h"
#include "util/list.h"

static bool is_taken(const char *word)
{
    return g_regex_match_simple("^-([DU][A-Za-z_].*|I[^-\\n].*|O([0-9sgz]|fast)?)\\z", word,
                                G_REGEX_RAW, 0);
}

static const char *relative_folder(const char *name, const char *folder, const char *home)
{
    const char *path = text_take(g_canonicalize_filename(name, folder));
    return g_path_is_absolute(name) && !g_str_has_prefix(path, home) ? path
                                                                     : path_relative(path, home);
}

struct flags flags_take(const char *const *words, const char *folder, const char *home,
                        const char **other)
{
    g_autoptr(GPtrArray) taken = g_ptr_array_new();
    const char *level = "-O0";
    int bits = 64;
    *other = NULL;
    for (; *words; words++) {
        const char *word = *words;
        if (words[1] && g_regex_match_simple("^-[DUI]$", word, G_REGEX_RAW, 0))
            word = text_format("%s%s", word, *++words);
        if (g_str_equal(word, "-m32") || g_str_equal(word, "-m64"))
            bits = word[2] == '3' ? 32 : 64;
        else if (!is_taken(word))
            *other = *other ? *other : word;
        else if (word[1] == 'O')
            level = word;
        else
            list_add(taken, word[1] == 'I'
                                ? text_format("-I%s", relative_folder(word + 2, folder, home))
                                : word);
    }
    g_ptr_array_insert(taken, 0, (void *)level);
    return (struct flags){text_intern(text_join(taken, "\n")), bits};
}

void flags_add_folders(const char *words, const char *home, GPtrArray *folders)
{
    g_autoptr(GPtrArray) all = text_split_lines(words);
    list_each (const char, word, all) {
        const char *path =
            word[1] == 'I' ? text_take(g_canonicalize_filename(word + 2, home)) : NULL;
        if (path && !list_has(folders, path))
            list_add(folders, path);
    }
}
