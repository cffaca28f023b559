"""The compiled scanner: from the bytes of texts to their tokens."""

from numba import int64, uint8, uint64
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy import ndarray

from sentirule.compiled import Arrays, kernel, pointers, shifted
from sentirule.text import flags as fl
from sentirule.text import plain_words as plain
from sentirule.text.hashtags import find_cuts
from sentirule.text.rewrites import REWRITE_WIDTH, rewrite
from sentirule.text.token_kernels import identify, read_token, skip_markup
from sentirule.text.word_table import FULL, N_WORDS

_FULL_STOP, _HASH, _LESS_THAN, _CAPITAL_A = b".#<A"


@kernel
def scan(
    texts: Arrays,
    language: Arrays,
    settings: tuple[bool, bool],
    vocabulary: Arrays,
    add: bool,
    output: Arrays,
    scratch: Arrays,
) -> int:
    """Fill `output`, whose spans may be empty. Returns the number of tokens, or FULL.

    The first of its offsets must be 0.
    """
    data, bounds = pointers(texts)
    characters, entities, roles, follows, first_rewrites, rewrites = pointers(language)
    words, flags, starts, ends, offsets = pointers(output)
    queue, points, spelling = pointers(scratch)
    (strip, split_tags), table, spans = settings, pointers(vocabulary), len(output[2]) > 0
    tokens, room = (words, flags, starts, ends, spans), len(output[0]) - REWRITE_WIDTH
    known, unlisted = table[3][N_WORDS], len(language[2]) - 1
    rewritable = len(language[3]) - 1  # the words before it may complete a rewrite
    last_block, count = len(texts[0]) - plain.OVERREAD, int64(0)
    for text in range(len(texts[1]) - 1):
        at, end = bounds[text], bounds[text + 1]
        pending, tag, cuts = int64(fl.NEW_SENTENCE), at, uint64(0)
        row, queued, is_plain = queue, int64(0), True
        while at < end or queued:
            if count + queued >= room:
                return FULL
            if queued:
                taken, word = plain.take_plain_words(
                    row, queued, table, add, follows, rewritable, tokens, count
                )
                count, queued = count + taken, queued - taken
                if not queued:
                    continue
                row = shifted(row, taken * plain.QUEUE_WIDTH)
                start, stop, flag = row[plain.START], row[plain.STOP], row[plain.FLAGS]
                row, queued = shifted(row, plain.QUEUE_WIDTH), queued - 1
                length = pause = 0
                while not word and start + length < stop:
                    points[length], length = data[start + length] | plain.LOWER_CASE, length + 1
            elif is_plain and not cuts and data[at] < 128 and data[at] != _LESS_THAN:
                limit = end if end < last_block else last_block
                at, queued, pending = plain.queue_plain_words(
                    data, at, limit, end, table, queue, pending
                )
                row, is_plain = queue, queued >= plain.FULL_QUEUE
                continue
            else:
                start, limit, is_plain = at, end, True
                if data[at] == _LESS_THAN:
                    at, pause = skip_markup(data, at, end)
                    pending |= pause
                    if at > start:
                        continue
                if cuts:
                    limit, cuts = tag + int64(trailing_zeros(cuts)), cuts & cuts - uint64(1)
                length, at, flag, pause = read_token(
                    data, start, limit, characters, entities, strip, points
                )
                if not length:
                    if split_tags and data[start] == _HASH and at < end and data[at] >= _CAPITAL_A:
                        tag, pause = at, fl.CLAUSE_START
                        cuts = find_cuts(
                            shifted(data, at), end - at, table, unlisted, points, spelling
                        )
                    pending |= pause
                    continue
                if flag & fl.SYMBOL and count > offsets[text]:  # it comments on the words before it
                    pause, pending = pause | pending, 0
                stop, flag, pending = at, flag | pending, pause
            if length:
                word = identify(table, points, length, spelling, known, add)
                if word == FULL:
                    return FULL
            words[count], flags[count] = word, flag
            if spans:
                starts[count], ends[count] = start, stop
            count += 1
            if word < rewritable and follows[word]:
                rows = first_rewrites[word], first_rewrites[word + 1]
                count = rewrite(rewrites, rows, tokens, offsets[text], count)
                word = words[count - 1]
                if roles[word] & fl.ABBREVIATION and stop < end and data[stop] == _FULL_STOP:
                    at, queued, pending, is_plain = stop + 1, 0, pause, True
        offsets[text + 1] = count
    return count


@kernel
def to_string_indexes(texts: Arrays, offsets: ndarray, places: ndarray) -> None:
    """Turn each token's byte offset among the texts into an index into its own string."""
    (data, bounds), firsts, own = pointers(texts), pointers(offsets), pointers(places)
    for text in range(len(offsets) - 1):
        at, index, bits = bounds[text], 0, uint8(0)
        for byte in range(at, bounds[text + 1]):
            bits = uint8(bits | data[byte])
        if bits < 0x80:  # plain ASCII, with a character in each byte
            for token in range(firsts[text], firsts[text + 1]):
                own[token] -= at
            continue
        for token in range(firsts[text], firsts[text + 1]):
            while at < own[token]:
                index += data[at] & 0xC0 != 0x80
                at += 1
            own[token] = index
