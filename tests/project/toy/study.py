"""A toy paper, which claims that SNV helps nearest neighbours."""

from sklearn.neighbors import KNeighborsClassifier

from phytospec.evaluation.folds import holdout_fold, random_split
from phytospec.evaluation.methods import Method, Step
from phytospec.preprocessing import SNV
from phytospec.settings import Count
from phytospec.studies.params import HoldoutValidation, PaperMethods
from phytospec.studies.study import ALL_BANDS, Paper, beats


class Methods(PaperMethods):
    neighbours: Count


class Toy(Paper):
    name = "toy"
    task = "classification"

    validation: HoldoutValidation
    methods: Methods

    @property
    def proposed(self):
        return "Corrected"

    def own_methods(self):
        model = Step(KNeighborsClassifier(self.methods.neighbours))
        corrected = self.preprocessing_or(Step(SNV(), "prepare"))
        return [Method(ALL_BANDS, (model,)), Method(self.proposed, (*corrected, model))]

    def published_folds(self, case):
        settings = self.validation
        train, test = random_split(case.y, settings.test_share, settings.seed)
        return [holdout_fold(train, test, settings.inner_folds, settings.seed)]

    def claims(self, case):
        return [beats(self.proposed, ALL_BANDS)]
