/* stb_c_lexer and jsmn: byte-at-a-time scanners, all branches and switches. */
#include "inputs.h"
#define STB_C_LEXER_IMPLEMENTATION
#include <stb/stb_c_lexer.h>
#define JSMN_STRICT
#define JSMN_PARENT_LINKS
#include <jsmn.h>

static Bytes repeat(const char *head, const char *body, int times, const char *tail) {
    Bytes text = {0};
    append_bytes(&text, (void *)head, strlen(head));
    while (times--)
        append_bytes(&text, (void *)body, strlen(body));
    append_bytes(&text, (void *)tail, strlen(tail) + 1);
    text.size--;
    return text;
}

static void scan_c(void) {
    Bytes text = repeat("#include <x.h>\n",
                        "static int f(struct s *p, int n) { /* sum */\n"
                        "  while (n-- >= 0x1F && p->next != 0) p->total += n << 3 | 'a' ; // on\n"
                        "  return g(\"tab\\there\", n %= 077, 12345) ? 2.5 : n++; }\n",
                        40, "\n");
    char store[256];
    stb_lexer lexer;
    stb_c_lexer_init(&lexer, (char *)text.data, (char *)text.data + text.size, store, sizeof store);
    uint32_t hash = HASH_START;
    int tokens = 0;
    for (; stb_c_lexer_get_token(&lexer); tokens++) {
        hash = mix32(hash, lexer.token);
        if (lexer.token == CLEX_id || lexer.token == CLEX_dqstring)
            hash = mix32(hash, hash_bytes(lexer.string, strlen(lexer.string)));
        else if (lexer.token == CLEX_intlit || lexer.token == CLEX_charlit)
            hash = mix32(hash, lexer.int_number);
        else if (lexer.token == CLEX_floatlit)
            hash = mix64(hash, double_bits(lexer.real_number));
    }
    printf("c: %d tokens %08x\n", tokens, hash);
}

static void scan_json(const char *text) {
    static jsmntok_t tokens[2000];
    jsmn_parser parser;
    jsmn_init(&parser);
    int count = jsmn_parse(&parser, text, strlen(text), tokens, COUNT(tokens));
    uint32_t hash = HASH_START;
    for (jsmntok_t *t = tokens; t - tokens < count; t++)
        hash = mix32(mix32(hash, t->type + t->size * 16 + t->parent * 256), t->start << 16 | t->end);
    printf("json: %d tokens %08x\n", count, hash);
}

int main(void) {
    scan_c();
    Bytes json = repeat("[", "{\"id\": -12.5e3, \"name\": \"caf\\u00e9 \\\"x\\\"\", "
                        "\"tags\": [true, null, [1, 2, {}]]},\n", 120, "0]");
    scan_json((char *)json.data);
    scan_json("{\"a\": [1, 2}");
    scan_json("{\"a\": \"unfinished");
    return 0;
}
