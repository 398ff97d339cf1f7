"""A folded text, cut into tagged tokens for the rules to work on."""

from collections.abc import Container, Iterator
from functools import cache, cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

from simtool.text.segment import Segmenter
from simtool.training.contrasts.tables import entities, opposites

# H a person or an animal, L a place, T a time, K another name, N a noun, V a verb, A an adjective,
# D an adverb, M a number, P punctuation, O anything else.
_UNIVERSAL = {"NOUN": "N", "X": "N", "PROPN": "K", "VERB": "V", "ADJ": "A", "ADV": "D", "NUM": "M", "PUNCT": "P"}
_SORTS = {"person": "H", "place": "L", "time": "T", "thing": "N"}
_MISTAGGED = {
    "H": "我 你 您 他 她 我们 你们 他们 她们 别人 对方 朋友 父母 家人 男生 女生 男人 女人 男孩 女孩 好友 用户 领导",
    "T": "现在 最近 目前 刚才 周一 周二 周三 周四 周五 周六 周日 "
    "星期一 星期二 星期三 星期四 星期五 星期六 星期天 星期日",
    "N": "东西 包裹 快递 服务 包装 物流 套餐 订单 账号 帐号 贷款 预约 通知 保险 设备 记录 作业 信 锁 药 票",
    "V": "用 兑 换 转 飞 传 欠 寄 借 "
    "续费 提额 绑定 解绑 下单 到账 开通 扣款 打电话 借钱 还钱 登录 充电 逾期 查询 审核 申请 设置 联系",
    "A": "开心 满意 好看 好用 好吃 喜欢 失望 舒服 方便 实惠 划算 清晰 正常 合适 准时 安全 贵 热 快 多 差",
    "O": "是 有 没有 没 不能 不会 不想 不是 不要 不用 无法 想 要 需要 想要 请 请问 让 使 到 来 去 求 说 "
    "时候 时 么 吗 啥 咋 个 些 人 事 样 后 前 下 上 中 里 哪 "
    "回事 意思 一下 有没有 是不是 是否 办 怎么办 成 给 还有 没法",
}
_FIXED = {word: tag for tag, words in _MISTAGGED.items() for word in words.split()}
_VERBS_BEFORE_THINGS = "吃喝买看打坐去学踢弹养穿戴"  # jieba has words such as 吃螃蟹
_NEGATED_VERBS = "吃喝买卖看听做睡收发开关带放给交付借写学"  # and such as 不吃, or the 没收 of 没收到
_GLUED = "兑换转飞到比给和跟与要能是"  # and it guesses words such as 美元兑
_MOST_TOKENS = 4  # in one word of a table


class Token(NamedTuple):
    word: str
    tag: str
    start: int
    end: int


@cache
def _segmenter() -> Segmenter:
    return Segmenter()


@lru_cache(maxsize=1 << 16)
def _retag(word: str, universal: str) -> tuple[tuple[str, str], ...]:
    sorts = entities().sorts
    if word[0] in _VERBS_BEFORE_THINGS and len(word) > 2 and word not in sorts and word[1:] in sorts:
        return (word[0], "V"), *_retag(word[1:], "NOUN")
    if len(word) > 2 and word[-1] in _GLUED and word not in sorts and (word[:-1] in sorts or word[:-1] in opposites()):
        return *_retag(word[:-1], universal), *_retag(word[-1], "ADP")
    if len(word) == 2 and word[0] in "不没" and word[1] in _NEGATED_VERBS:
        return (word[0], "O"), (word[1], "V")
    return ((word, _SORTS.get(sorts.get(word, "")) or _FIXED.get(word) or _UNIVERSAL.get(universal, "O")),)


@cache
def _beginnings() -> frozenset[str]:
    return frozenset(word[:end] for word in entities().sorts for end in range(1, len(word)))


def _join_entities(tagged: list[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """Put together the entities that the segmenter cut up, such as 花呗."""
    sorts, beginnings, index = entities().sorts, _beginnings(), 0
    while index < len(tagged):
        word, universal = tagged[index]
        joined, last = word, index
        for following in range(index + 1, len(tagged)):
            if joined not in beginnings:
                break
            joined += tagged[following][0]
            if joined in sorts:
                word, universal, last = joined, "VERB", following
        yield from _retag(word, universal)
        index = last + 1


class Sentence:
    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def tokens(self) -> list[Token]:
        tagged = []
        for index, piece in enumerate(self.text.split(" ")):
            tagged += [(" ", "P")] * bool(index)
            tagged += _join_entities(_segmenter().tag(piece))
        ends = accumulate(len(word) for word, _ in tagged)
        return [Token(word, tag, end - len(word), end) for (word, tag), end in zip(tagged, ends, strict=True)]

    @cached_property
    def cuts(self) -> set[int]:
        return {0, *(token.end for token in self.tokens)}

    @cached_property
    def marked(self) -> str:
        """Each character after its token's tag, which is a capital where the token starts: H我V取v消."""
        return "".join([_marked(word, tag) for word, tag, _, _ in self.tokens])

    def find(self, words: Container[str]) -> list[tuple[int, int]]:
        """Where some of `words` stand as whole tokens: the leftmost, and there the longest."""
        text, ends, spans, done = self.text, [token.end for token in self.tokens], [], 0
        for index, start in enumerate([0, *ends[:-1]]):
            if start >= done:
                for end in ends[index : index + _MOST_TOKENS]:
                    if text[start:end] in words:
                        done = end
                if done > start:
                    spans.append((start, done))
        return spans

    def replaced(self, start: int, end: int, new: str) -> str:
        return self.text[:start] + new + self.text[end:]

    def swapped(self, one: tuple[int, int], other: tuple[int, int]) -> str:
        text, (a, b), (c, d) = self.text, one, other
        return text[:a] + text[c:d] + text[b:c] + text[a:b] + text[d:]


@lru_cache(maxsize=1 << 16)
def _marked(word: str, tag: str) -> str:
    return tag + tag.lower().join(word)
