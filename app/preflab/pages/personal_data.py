"""The Data page's Personal data section: what the scan flags, to be cleared or erased."""

from html import escape
from math import ceil
from typing import NamedTuple

import streamlit as st

from preflab.model.content import text_of
from preflab.model.dataset import Dataset
from preflab.model.errors import PreflabError
from preflab.pages import jobs, session, tables
from preflab.pages.exports import FEW
from preflab.pages.text import errors_shown, plain
from preflab.release import clearance, erasure
from preflab.release.clearance import Flag, Piece
from preflab.release.pair_ids import some_ids, typed_ids
from preflab.store import datasets, standings
from preflab.store.clearances import Clearance
from preflab.store.workspace import Workspace

_PAGE = 10


class _Scan(NamedTuple):
    revision: int
    flags: list[Flag]


def show(workspace: Workspace, dataset_name: str) -> None:
    _last_erasure(workspace, datasets.find(workspace, dataset_name))
    dataset = datasets.find(workspace, dataset_name)
    st.caption(
        "A release withholds each pair with an email address, phone number, card number or secret until you clear it. "
        "The scan does not find names, postal addresses or anything inside an image."
    )
    flags = clearance.still_shown(workspace, dataset.name, _scanned(workspace, dataset))
    cleared = clearance.cleared(workspace, dataset.name)
    if waiting := clearance.waiting(flags, cleared):
        _flagged(workspace, dataset, waiting)
    else:
        st.success("No pair is waiting to be cleared.")
    if cleared:
        _cleared(workspace, dataset, cleared)
    _erase_any(workspace, dataset)


def _last_erasure(workspace: Workspace, dataset: Dataset) -> None:
    key = f"erase-{dataset.id}"
    with errors_shown():
        if erased := jobs.follow(workspace, key):
            st.session_state[key] = erased
    if key in st.session_state:
        st.warning(plain("\n".join(line.replace("  ", "• ", 1) for line in st.session_state[key].lines())))


def _scanned(workspace: Workspace, dataset: Dataset) -> list[Flag]:
    """A large dataset is scanned once, and again only when asked, since each reviewer's verdict changes it."""
    with workspace.read() as connection:
        pairs = standings.totals(connection, dataset).pairs
    if pairs <= FEW:
        return clearance.scan(workspace, dataset.name)
    key = f"scan-{dataset.id}"
    last: _Scan | None = st.session_state.get(key)
    notice = st.empty()
    if last and last.revision != dataset.revision and notice.button("The data has changed. Scan again"):
        notice.empty()
        last = None
    if last is None or jobs.started(workspace, key):
        jobs.start(workspace, key, clearance.scan, dataset.name)
        last = st.session_state[key] = _Scan(dataset.revision, jobs.follow(workspace, key))
    return last.flags


def _flagged(workspace: Workspace, dataset: Dataset, waiting: list[Flag]) -> None:
    counts = {"": len(waiting), **clearance.count_by_kind(waiting)}
    listing, actions = st.columns([2, 1], gap="large")
    with listing:
        kind = st.radio("Kind", list(counts), format_func=lambda k: f"{k or 'all'} ({counts[k]:,})", horizontal=True)
        flags = clearance.waiting(waiting, {}, kind)
        pages = ceil(len(flags) / _PAGE)
        start = _PAGE * (st.number_input(f"Page, of {pages:,}", 1, pages, width=160) - 1) if pages > 1 else 0
        shown = flags[start : start + _PAGE]
        pieces = clearance.pieces_of(workspace, dataset.name, shown)
        ticked = [flag for flag in shown if _pair(dataset, flag.pair_id, pieces[flag.pair_id])]
    with actions:
        chosen = ticked or (flags if kind else [])
        which = f"{len(ticked)} ticked" if ticked or not kind else f"all {len(flags):,} with {kind}"
        st.caption("Tick pairs, or choose a kind to take all of it.")
        basis = st.text_input("Basis for clearing", placeholder="Such as: published with consent")
        with errors_shown():
            if st.button(f"Clear {which}", type="primary", disabled=not chosen):
                with st.spinner("Clearing"):
                    clearance.clear(workspace, dataset.name, chosen, basis)
                st.rerun()
        if st.button(f"Erase {which}", disabled=not chosen):
            _confirm_erasing(workspace, dataset, [flag.pair_id for flag in chosen])


def _pair(dataset: Dataset, pair_id: int, pieces: list[Piece]) -> bool:
    with st.container(border=True, gap="xsmall"):
        address = session.url("/browse", dataset=dataset.name, pair=pair_id)
        ticked = st.checkbox(f"Pair {pair_id} · [open]({address})", key=f"flagged-{pair_id}")
        st.html("".join(map(_in_context, pieces[:5])))  # not Markdown, which would make links of addresses
        if len(pieces) > 5:
            st.caption(f"And {len(pieces) - 5:,} more, which clearing this pair also covers.")
    return ticked


def _in_context(piece: Piece) -> str:
    before, text, after = map(escape, (piece.before, piece.text[:200], piece.after))
    return f"<div><small><b>{piece.kind}</b></small> {before}<mark>{text}</mark>{after}</div>"


def _cleared(workspace: Workspace, dataset: Dataset, cleared: dict[int, dict[str, Clearance]]) -> None:
    with st.expander(f"Cleared pairs ({len(cleared):,})"):
        for given, pair_ids in clearance.by_decision(cleared).items():
            with st.container(horizontal=True, vertical_alignment="center"), errors_shown():
                st.markdown(plain(f"{given.actor} cleared {some_ids(pair_ids)}: {given.basis}"), width="stretch")
                if st.button("Revoke", key=f"revoke-{given.created_at}"):
                    clearance.revoke(workspace, dataset.name, pair_ids)
                    st.rerun()


def _erase_any(workspace: Workspace, dataset: Dataset) -> None:
    with st.expander("Erase a pair that the scan did not flag"), errors_shown():
        with st.form(f"erase-by-id-{dataset.id}", border=False):
            typed = st.text_input("Pair IDs", placeholder="As Browse shows them, such as 12 40")
            asked = st.form_submit_button("Erase these pairs")
        if asked:
            if not (pair_ids := typed_ids(typed)):
                raise PreflabError("Give the ID of at least one pair.")
            _confirm_erasing(workspace, dataset, pair_ids)


def _confirm_erasing(workspace: Workspace, dataset: Dataset, pair_ids: list[int]) -> None:
    """Shows the first prompts, so that a mistyped ID is noticed."""
    first = clearance.load(workspace, dataset.name, pair_ids[:5])
    prompts = [{"Pair": str(case.id), "Prompt": text_of(case.pair.prompt.content)[-100:]} for case in first]

    @st.dialog("Erase for good?", width="medium")
    def ask() -> None:
        st.markdown(
            f"This erases {some_ids(pair_ids)} and any twins, in every dataset, with the reasons given for them. They "
            "cannot be imported again, and releases that hold them cannot be written again. Reviewers' verdicts wait "
            "while the database is rewritten."
        )
        tables.show(prompts, "Pairs to erase")
        if st.button("Erase for good", type="primary"):
            jobs.start(session.workspace(), f"erase-{dataset.id}", erasure.erase, dataset.name, pair_ids)
            st.rerun()

    ask()
