tasks:
  - name: click
    label: click
    pred: {old: click_old, new: click_new}
    metrics: [auc, logloss]
  - name: purchase
    label: buy
    pred: {old: buy_old, new: buy_new}
    where: click == 1
    metrics: [auc]
  - name: watch
    label: watch
    pred: {old: watch_old, new: watch_new}
    metrics: [xauc, rmsle]
