import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier

from graphdb_app.algorithms import boosting
from graphdb_app.base.parallel import threads


def examples(seed, rows=1500):
    random = np.random.default_rng(seed)
    features = random.normal(size=(rows, 4)).astype(np.float32)
    features[:, 1] = features[:, 1].round()
    labels = features[:, 0] * features[:, 1] + random.normal(size=rows) > 0.5
    features[random.random(rows) < 0.1 + 0.2 * labels, 2] = np.nan
    return features, labels


@pytest.fixture(scope="module")
def model():
    return boosting.fit(*examples(0), max_iter=20)


def test_arrays_predict_what_scikit_learn_does(model):
    with threads(1):
        booster = HistGradientBoostingClassifier(max_iter=20, early_stopping=False).fit(*examples(0))
        unseen = examples(1, 700)[0]
        unseen[::7, 0] = np.nan
        for features in (unseen, examples(0)[0]):
            assert boosting.predict(model, features) == pytest.approx(booster.decision_function(features))


def test_thread_count_changes_nothing(model):
    with threads(1):
        alone = boosting.fit(*examples(0), max_iter=20)
    assert all(np.array_equal(model[name], alone[name]) for name in model)


def test_contributions_add_up_and_credit_the_features_that_matter(model):
    features = examples(1)[0]
    credits = boosting.contributions(model, features, np.eye(4, dtype=bool)).T
    halves = boosting.contributions(model, features, np.array([[1, 1, 0, 0], [0, 0, 1, 1]], bool))
    assert halves[0] == pytest.approx(credits[:, :2].sum(axis=1))
    assert np.ptp(boosting.predict(model, features) - credits.sum(axis=1)) < 1e-4
    assert np.abs(credits).mean(axis=0).argmin() == 3


def test_a_feature_that_is_always_missing_is_ignored():
    features, labels = examples(0)
    features[:, 3] = np.nan
    model = boosting.fit(features, labels, max_iter=3)
    assert not boosting.contributions(model, features, np.eye(4, dtype=bool))[3].any()
    assert boosting.predict(model, features[:0]).shape == (0,)
