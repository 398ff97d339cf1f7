from random import Random

import pytest

from simtool.text.negation import negations
from simtool.text.numbers import numbers
from simtool.training.contrasts import frames, order, quantities, tables, words
from simtool.training.contrasts.maker import make_contrasts
from simtool.training.contrasts.sentence import Sentence


def results(rule, text):
    """Everything that a rule, or a kind of frame, makes of a text."""
    edit = (lambda *args: frames.rewrite(rule, *args)) if isinstance(rule, str) else rule
    sentence = Sentence(text)
    return {edit(sentence, Random(seed)) for seed in range(150)} - {None}


@pytest.mark.parametrize(
    ("rule", "text", "wanted"),
    [
        (words.negate, "这款耳机支持蓝牙", "这款耳机不支持蓝牙"),
        (words.negate, "我还没收到验证码", "我已经收到验证码了"),
        (words.negate, "退款已到账", "退款未到账"),
        (words.negate, "网页打不开", "网页打得开"),
        (words.negate, "不要放香菜", "放香菜"),
        (words.negate, "不吃早饭会胖吗", "吃早饭会胖吗"),
        (words.oppose, "把声音调大", "把声音调小"),
        (words.oppose, "怎么绑定邮箱", "怎么解绑邮箱"),
        (words.change_entity, "花呗怎么还款", "借呗怎么还款"),
        (words.reword, "番茄的价钱", "西红柿的价钱"),
        (order.swap_roles, "这趟车从南京开往合肥", "这趟车从合肥开往南京"),
        (order.swap_roles, "美元兑人民币汇率是多少", "人民币兑美元汇率是多少"),
        (order.swap_roles, "警察抓住了小偷", "小偷抓住了警察"),
        (order.swap_roles, "word怎么转pdf", "pdf怎么转word"),
        (order.swap_peers, "华为和小米哪个好", "小米和华为哪个好"),
        (quantities.change_number, "借五百元", "借五千元"),
        (quantities.change_number, "周五开会", "周四开会"),
        (quantities.change_number, "请假3天", "请假3周"),
        (quantities.swap_numbers, "满100减20", "满20减100"),
        (quantities.respell_number, "借两千五百元", "借2500元"),
        (quantities.respell_number, "2018年的事", "二零一八年的事"),
        (quantities.respell_number, "涨了5%", "涨了百分之五"),
        ("roles", "哥哥把弟弟骂了", "哥哥被弟弟骂了"),
        ("other-question", "怎么取消订单", "取消订单需要多久"),
        ("question-form", "你喜不喜欢猫", "你喜欢猫吗"),
        ("question-form", "明天会下雪吗", "明天会不会下雪"),
        ("same-number", "半小时后出发", "30分钟后出发"),
        ("harmless-order", "怎么修改密码", "密码怎么修改"),
        ("harmless-order", "警察抓住了小偷", "小偷被警察抓住了"),
        ("rewording", "这个手机多少钱", "这个手机什么价格"),
        ("politeness", "请问密码怎么改", "密码怎么改"),
    ],
)
def test_an_edit_is_made(rule, text, wanted):
    assert wanted in results(rule, text)


@pytest.mark.parametrize(
    ("rule", "text"),
    [
        (words.negate, "衣服可以退吗"),
        (words.negate, "衣服能不能退"),
        (words.oppose, "买还是卖"),
        (words.reword, "能不能"),
        (order.swap_roles, "北京到上海有多远"),
        (order.swap_roles, "哥哥和弟弟一样高"),
        (order.swap_peers, "我跟他说了"),
        (order.swap_peers, "猫和狗分别叫什么"),
        (quantities.change_number, "万一一起去,十分开心"),
        (quantities.respell_number, "iphone6怎么样"),
        (quantities.swap_numbers, "3加5"),
        ("question-form", "我不知道能不能退"),
    ],
)
def test_an_edit_with_a_doubtful_label_is_not_made(rule, text):
    assert results(rule, text) == set()


def test_every_frame_compiles_and_has_the_groups_that_its_rewrites_use():
    for kind in frames._frames().values():
        for frame in {frame for some in kind.values() for frame in some}:
            blanks = [""] * (frame.pattern.groups + 1)
            assert frame.rewrites and all("{" not in rewrite.format(*blanks) for rewrite in frame.rewrites)


def test_no_table_calls_two_words_different_that_another_calls_the_same():
    for table in (tables.opposites(), tables.entities().others):
        clashes = {
            (word, same) for word, some in tables.equivalents().items() for same in some if same in table.get(word, ())
        }
        assert clashes == set()


def test_random_texts_keep_their_numbers_and_negations_in_every_match():
    rng = Random(0)
    parts = [["", "明天", "我想", "我不想"], ["给妈妈转", "借", "还", "充值"], ["三百元", "25块", "两万元", "1500元"]]
    texts = {"".join(map(rng.choice, parts)) for _ in range(200)}
    made = [(text, new) for text in texts for new in make_contrasts(text, 4)]
    assert 0.4 < sum(new.match for _, new in made) / len(made) < 0.6
    for text, new in made:
        rhetorical = "难道" in new.text  # such a question's one negator denies nothing
        kept = (numbers(text), negations(text)) == (numbers(new.text), negations(new.text) - rhetorical)
        assert kept if new.match else not (kept and new.kind == "negation"), (text, new)


@pytest.mark.parametrize("text", ["", " ", "hello 123", "ສະບາຍດີ 3", "？！"])
def test_only_chinese_is_edited(text):
    assert make_contrasts(text) == []


def test_odd_texts_give_distinct_variants():
    rng = Random(1)
    pieces = [
        *"不没了吗的是把被和到{}\\0.,一二十万 \t\u2028\ud800é𠮷",
        "北京",
        "妈妈",
        "怎么",
        "9" * 30,
        "百分之",
        "元",
        "周",
    ]
    for text in ["我不" * 2000, *("".join(rng.choices(pieces, k=rng.randint(1, 12))) for _ in range(1500))]:
        made = [new.text for new in make_contrasts(text, 4)]
        assert len(set(made)) == len(made) <= 4 and all(new and "\t" not in new for new in made)
