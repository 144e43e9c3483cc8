"""The algorithms and data behind the ml-coursework notebooks.

`name as name` tells editors and type checkers that a name is public.
"""

import inspect
import typing

from coursework.tables.reader import read_table as read_table
from helpers.bayes import posterior as posterior
from helpers.bayes import true_negative as true_negative
from helpers.datasets import load_auto as load_auto
from helpers.datasets import load_curve as load_curve
from helpers.datasets import load_heart as load_heart
from helpers.datasets import load_red_blue as load_red_blue
from helpers.datasets import load_subjects as load_subjects
from helpers.linear_model import classify as classify
from helpers.linear_model import fit_ridge as fit_ridge
from helpers.linear_model import least_squares as least_squares
from helpers.linear_model import line_points as line_points
from helpers.linear_model import linear_combiner as linear_combiner
from helpers.linear_model import normal_equations as normal_equations
from helpers.linear_model import ridge_cost as ridge_cost
from helpers.linear_model import rss as rss
from helpers.logistic import backward_pass as backward_pass
from helpers.logistic import best_start as best_start
from helpers.logistic import gradient_descent as gradient_descent
from helpers.logistic import gradient_step as gradient_step
from helpers.logistic import logistic_loss as logistic_loss
from helpers.logistic import logistic_mse as logistic_mse
from helpers.logistic import row_by_row_pass as row_by_row_pass
from helpers.logistic import should_stop as should_stop
from helpers.logistic import sigmoid as sigmoid
from helpers.metrics import confusion_counts as confusion_counts
from helpers.metrics import cost_loss as cost_loss
from helpers.metrics import detection_error_loss as detection_error_loss
from helpers.metrics import error_rate as error_rate
from helpers.metrics import f_score as f_score
from helpers.metrics import mse_loss as mse_loss
from helpers.metrics import precision_recall as precision_recall
from helpers.model_selection import learning_curve as learning_curve
from helpers.model_selection import mse_vs_order as mse_vs_order
from helpers.model_selection import random_halves as random_halves
from helpers.model_selection import split_train_test as split_train_test
from helpers.model_selection import validation_curve as validation_curve
from helpers.naive_bayes import bernoulli_likelihood as bernoulli_likelihood
from helpers.naive_bayes import bernoulli_theta as bernoulli_theta
from helpers.naive_bayes import fit_bernoulli as fit_bernoulli
from helpers.naive_bayes import fit_multinomial as fit_multinomial
from helpers.naive_bayes import multinomial_likelihood as multinomial_likelihood
from helpers.naive_bayes import multinomial_theta as multinomial_theta
from helpers.preprocessing import add_ones as add_ones
from helpers.preprocessing import design_matrix as design_matrix
from helpers.preprocessing import dummies as dummies
from helpers.preprocessing import fill_gaps as fill_gaps
from helpers.preprocessing import poly_features as poly_features
from helpers.preprocessing import standardise as standardise
from helpers.synthetic import CURVE_NOISE as CURVE_NOISE
from helpers.synthetic import RED_BLUE as RED_BLUE
from helpers.synthetic import sample_curve as sample_curve
from helpers.synthetic import sample_red_blue as sample_red_blue
from helpers.synthetic import true_curve as true_curve
from helpers.text import count_words as count_words

if not typing.TYPE_CHECKING:  # so that `import *` does not export submodules such as `text`
    __all__ = [name for name in dir() if not inspect.ismodule(globals()[name]) and name[0] != "_"]
